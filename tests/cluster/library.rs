//! A program that has initialised MPI itself, and shares a `Solver` among its ranks.

use std::ops::ControlFlow;
use std::{env, thread};

use fulmar::Case;
use fulmar::DeviceChoice;
use fulmar::Machine;
use fulmar::Solver;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};

use crate::AIRFOIL;
use crate::job::Job;

/// The job's program is this very test.
#[test]
fn a_solver_joins_the_programs_own_mpi_and_moves_its_nodes_on_all_ranks() {
    if env::var_os("FULMAR_TEST_RANK").is_some() {
        return take_part();
    }
    let Some(mut job) = Job::new(AIRFOIL) else { return };
    job.environment.push(("FULMAR_TEST_RANK", "1"));
    let (program, test) = (env::current_exe().unwrap().display().to_string(), thread::current());
    let arguments = ["-n", "3", &program, "--nocapture", "--exact", test.name().unwrap()];
    let printed = job.start(&[arguments.map(String::from).into()], 0);
    assert_eq!(printed.matches("MPI still runs").count(), 3, "{printed}");
}

/// The lifts of the case, of a thicker section, and of that at another angle.
fn lifts(ranks: fulmar::Comm) -> [f64; 3] {
    let machine = Machine { ranks, device: DeviceChoice::Cpu, threads: 1.try_into().ok(), ..Machine::default() };
    let mut solver = Solver::new(&Case::read("case.toml".as_ref(), &[]).unwrap(), machine).unwrap();
    let lift = |solver: &mut Solver| solver.solve(|_| ControlFlow::Continue(())).unwrap().forces.cl;
    let (first, mut nodes, mut conditions) = (lift(&mut solver), solver.nodes().unwrap(), solver.conditions());
    nodes[0].rows_mut().into_iter().for_each(|mut node| node[1] *= 1.1);
    solver.set_nodes(&nodes).unwrap();
    let thicker = lift(&mut solver);
    conditions.alpha += 1.0;
    solver.set_conditions(conditions).unwrap();
    [first, thicker, lift(&mut solver)]
}

fn take_part() {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Serialized).unwrap();
    let (world, job) = (universe.world(), fulmar::Job::join().unwrap());
    if world.rank() == 0 {
        // This has the tag of Fulmar's commands, and is not received until they are over.
        world.process_at_rank(1).send_with_tag(&7u8, 1);
        let (shared, alone) = (lifts(job.ranks()), lifts(fulmar::Comm::alone()));
        fulmar::shut_down(job.ranks(), 0);
        assert!(shared.iter().zip(alone).all(|(a, b)| (a - b).abs() < 1e-8) && (alone[1] - alone[0]).abs() > 1e-4);
    } else {
        fulmar::serve(job.ranks(), 1.try_into().ok(), Default::default()).unwrap();
        assert!(world.rank() != 1 || world.process_at_rank(0).receive::<u8>().0 == 7);
    }
    drop(job);
    world.barrier();
    println!("MPI still runs");
}
