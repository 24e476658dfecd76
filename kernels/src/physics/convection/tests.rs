//! What every flux must do, and what each is known for.

use super::*;

type Plane = State<f64, 2, 4>;
const NORMAL: Vector<f64, 2> = Vector([0.6, 0.8]);
const UPWIND: [FluxScheme; 3] = [FluxScheme::Roe, FluxScheme::Hllc, FluxScheme::AusmUp];

fn through(flux: FluxScheme, weno: bool, normal: Vector<f64, 2>, cells: impl Fn(usize) -> Plane) -> Plane {
    let scheme = Scheme { flux, weno, marching: Marching::Explicit, ..Scheme::default() };
    Convection { gas: &PerfectGas::air(0.5, 1.0), scheme, normal, shock: None }
        .flux::<4, true>(each!(|c| cells(c + 1)), || [cells(0), cells(5)])
}

fn between(flux: FluxScheme, sides: [Plane; 2]) -> Plane {
    let scheme = Scheme { flux, ..Scheme::default() };
    Convection { gas: &PerfectGas::air(0.5, 1.0), scheme, normal: NORMAL, shock: None }
        .upwind(&sides.map(State::flow))
        .flow()
}

fn euler(State([p, u, v, t]): Plane) -> [f64; 4] {
    let mass = 1.4 * p / t * (0.6 * u + 0.8 * v);
    let (gauge, enthalpy) = (p - 1.0 / 1.4, 2.5 * (t - 1.0) + 0.5 * (u * u + v * v - 0.25));
    [mass, mass * u + 0.6 * gauge, mass * v + 0.8 * gauge, mass * enthalpy]
}

#[track_caller]
fn assert_close(got: Plane, want: [f64; 4], tolerance: f64) {
    assert!(got.0.iter().zip(want).all(|(got, want)| (got - want).abs() < tolerance), "{got:?} against {want:?}");
}

fn schemes() -> impl Iterator<Item = (FluxScheme, bool)> {
    UPWIND
        .into_iter()
        .flat_map(|flux| [(flux, false), (flux, true)])
        .chain([(FluxScheme::Jst, false), (FluxScheme::Central, true)])
}

#[test]
fn every_scheme_is_consistent_and_the_same_from_either_side() {
    let wild = |c: usize| State([0.7, 0.3, -0.2, 1.0].map(|base| base + 0.2 * (base * 9.0 + 2.0 * c as f64).sin()));
    for (flux, weno) in schemes() {
        assert_close(through(flux, weno, NORMAL, |_| wild(0)), euler(wild(0)), 1e-14);
        let back = through(flux, weno, -NORMAL, |c| wild(5 - c));
        assert_close(through(flux, weno, NORMAL, wild), back.0.map(|value| -value), 1e-14);
    }
}

#[test]
fn supersonic_flow_takes_the_upwind_flux() {
    let left = State([0.8, 1.5, 2.0, 1.1]);
    UPWIND
        .into_iter()
        .for_each(|flux| assert_close(between(flux, [left, State([1.1, 1.2, 1.9, 1.3])]), euler(left), 1e-12));
}

#[test]
fn a_contact_and_a_shear_layer_are_carried_exactly() {
    let left = State([0.7, 0.06, 0.08, 1.0]);
    for flux in UPWIND {
        assert_close(between(flux, [left, State([0.7, 0.06 + 0.8, 0.08 - 0.6, 2.0])]), euler(left), 1e-12);
    }
}

#[test]
fn roes_flux_holds_a_mach_2_shock_exactly() {
    let (gas, sides) = (PerfectGas::air(0.5, 1.0), [State([1.0, 1.2, 1.6, 1.0]), State([4.5, 0.45, 0.6, 1.6875])]);
    assert_close(RoeAverage::new(&gas, sides, NORMAL, 1e-12).flux(&gas, sides, NORMAL), euler(sides[0]), 1e-9);
}

#[test]
fn the_difference_of_two_fluxes_is_the_derivative_to_the_design_order() {
    let wave = |x: f64| State([0.7 + 0.1 * x.sin(), 0.3 + 0.1 * (x + 1.0).sin(), 0.1 * x.cos(), 1.0 + 0.1 * x.sin()]);
    for (flux, weno) in schemes() {
        let error = |h: f64| {
            let [low, high] =
                [-3.0, -2.0].map(|first| through(flux, weno, NORMAL, |c| wave(0.3 + (first + c as f64) * h)));
            let [a, b, c, d] = [-2.0, -1.0, 1.0, 2.0].map(|n| euler(wave(0.3 + n * 1e-3)));
            let miss = |v: usize| (high.0[v] - low.0[v]) / h - (a[v] - d[v] + 8.0 * (c[v] - b[v])) / 12e-3;
            (0..4).map(|v| miss(v).powi(2)).sum::<f64>().sqrt()
        };
        let (order, design) = ((error(0.1) / error(0.05)).log2(), [2.0, 5.0][usize::from(weno)]);
        assert!(
            order > design + f64::from(u8::from(flux == FluxScheme::Central)) - 0.2,
            "{order} for {flux:?}, {weno}"
        );
    }
}
