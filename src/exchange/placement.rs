//! Which ranks share a machine, and what they have of its cores and memory.

/// A rank's machine, and the cores that it may run on.
pub type RankLocation = (String, String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The lowest rank on this machine.
    pub machine: usize,
    pub local_rank: usize,
    /// Ranks with the same cores as this one, itself included. A launcher may bind ranks to a core, a socket or
    /// nothing.
    pub sharing_cores: usize,
}

pub fn local_placement() -> RankLocation {
    // Containers on two machines may have the same host name.
    let machine = read("/proc/sys/kernel/hostname") + &read("/proc/sys/kernel/random/boot_id");
    (machine, own_status("Cpus_allowed_list:").unwrap_or_default())
}

/// The most bytes that this process has had in memory, if the system tells.
pub fn peak_memory() -> Option<u64> {
    Some(own_status("VmHWM:")?.strip_suffix(" kB")?.parse::<u64>().ok()? << 10)
}

pub fn own_status(key: &str) -> Option<String> {
    read("/proc/self/status").lines().find_map(|line| Some(line.strip_prefix(key)?.trim().to_owned()))
}

fn read(path: &str) -> String {
    std::fs::read_to_string(path).unwrap_or_default()
}

impl Placement {
    pub const ALONE: Self = Self { machine: 0, local_rank: 0, sharing_cores: 1 };

    pub fn among(seats: &[RankLocation], rank: usize) -> Self {
        let is_here = |local_placement: &RankLocation| local_placement.0 == seats[rank].0;
        Self {
            machine: seats.iter().position(is_here).unwrap_or(rank),
            local_rank: seats[..rank].iter().filter(|local_placement| is_here(local_placement)).count(),
            sharing_cores: seats.iter().filter(|&local_placement| *local_placement == seats[rank]).count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_dealt_round_two_machines_are_counted_on_each() {
        let seats =
            [("a", "0-7"), ("b", "0-7"), ("a", "8-15"), ("b", "0-7")].map(|(name, cores)| (name.into(), cores.into()));
        assert_eq!(Placement::among(&seats, 2), Placement { machine: 0, local_rank: 1, sharing_cores: 1 });
        assert_eq!(Placement::among(&seats, 3), Placement { machine: 1, local_rank: 1, sharing_cores: 2 });
    }
}
