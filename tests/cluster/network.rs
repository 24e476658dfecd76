//! Two ranks that share nothing but a network: each has its own network namespace and host name.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::AIRFOIL;
use super::job::Job;

const ADDRESSES: [&str; 2] = ["10.201.0.1", "10.201.0.2"];

/// Two namespaces, joined by a virtual cable and by nothing else.
struct Network([String; 2]);

fn ip(arguments: &str) -> bool {
    Command::new("ip").args(arguments.split(' ')).output().is_ok_and(|output| output.status.success())
}

impl Network {
    /// Nothing without the privilege.
    fn new() -> Option<Self> {
        let network = Self([0, 1].map(|n| format!("fulmar-{}-{n}", std::process::id())));
        let [near, far] = &network.0;
        let mut steps = vec![format!("netns add {near}"), format!("netns add {far}")];
        steps.push(format!("-n {near} link add cable type veth peer name cable netns {far}"));
        for (name, address) in network.0.iter().zip(ADDRESSES) {
            let settings = [&format!("address add {address}/24 dev cable"), "link set cable up", "link set lo up"];
            steps.extend(settings.map(|setting| format!("-n {name} {setting}")));
        }
        steps.iter().all(|step| ip(step)).then_some(network)
    }

    fn bytes_received(&self) -> u64 {
        let counter = ["netns", "exec", &self.0[1], "cat", "/sys/class/net/cable/statistics/rx_bytes"];
        String::from_utf8(Command::new("ip").args(counter).output().unwrap().stdout).unwrap().trim().parse().unwrap()
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        for name in &self.0 {
            ip(&format!("netns delete {name}"));
        }
    }
}

#[test]
fn two_ranks_over_tcp_give_the_serial_answer() {
    let Some(mut job) = Job::new(AIRFOIL) else { return };
    let version = Command::new("mpirun").arg("--version").output().unwrap().stdout;
    let Some(network) = String::from_utf8_lossy(&version).contains("Open MPI").then(Network::new).flatten() else {
        return eprintln!("skipped: this needs Open MPI, and `ip` with the privilege to make network namespaces");
    };
    let serial = job.run(1, "serial", "", 0);

    // In the place of ssh.
    let [near, far] = &network.0;
    let script = format!("#!/bin/sh\nshift\nexec ip netns exec {far} unshare --uts sh -c \"hostname far; $*\"\n");
    let agent = job.write("remote", &script);
    std::fs::set_permissions(&agent, std::fs::Permissions::from_mode(0o755)).unwrap();
    let launcher = format!(
        "ip netns exec {near} mpirun --bind-to none --host {} --mca btl tcp,self --mca pml ob1",
        ADDRESSES.join(",")
    );
    job.launcher = launcher
        .split(' ')
        .map(String::from)
        .chain(["--mca".into(), "plm_rsh_agent".into(), agent.display().to_string()])
        .collect();
    job.run(2, "tcp", "--threads 1", 0).assert_forces(&serial, 1e-8);
    assert!(network.bytes_received() > 1_000_000, "the halos did not cross the cable");
}
