//! The swap that this process's control group may use. sysinfo reads a group's limit on memory, but not that on swap.

use std::fs;
use std::path::Path;

/// Version 1 shows no limit as about 2^63.
const UNLIMITED: u64 = 1 << 62;

/// The bytes that may still be swapped out, whether or not the machine has room for them.
pub fn swap_allowance() -> u64 {
    let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    allowance(&membership, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX)
}

/// The least of the group's and of those above it. A container may have only its own group, at the root.
fn allowance(membership: &str, root: &Path) -> Option<u64> {
    let group_of = |controller| {
        membership.lines().find_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            controllers.split(',').any(|name| name == controller).then(|| Path::new(group.trim_start_matches('/')))
        })
    };
    match group_of("memory") {
        Some(group) => group.ancestors().find_map(|group| in_version_1(&root.join("memory").join(group))),
        None => group_of("")?.ancestors().filter_map(|group| in_version_2(&root.join(group))).min(),
    }
}

/// Its limit is on memory and swap together, and its statistics allow for the groups above.
fn in_version_1(group: &Path) -> Option<u64> {
    let statistics = fs::read_to_string(group.join("memory.stat")).ok()?;
    let statistic = |key| statistics.lines().find_map(|line| line.strip_prefix(key)?.trim().parse::<u64>().ok());
    let memory = statistic("hierarchical_memory_limit ")?;
    Some(match statistic("hierarchical_memsw_limit ") {
        // Such a group is killed at its limit, and does not swap.
        _ if memory < UNLIMITED && number(group, "memory.swappiness") == Some(0) => 0,
        Some(both @ ..UNLIMITED) => both.saturating_sub(memory).saturating_sub(statistic("total_swap ").unwrap_or(0)),
        _ => u64::MAX,
    })
}

/// No limit is shown as `max`.
fn in_version_2(group: &Path) -> Option<u64> {
    Some(number(group, "memory.swap.max")?.saturating_sub(number(group, "memory.swap.current").unwrap_or(0)))
}

fn number(group: &Path, file: &str) -> Option<u64> {
    fs::read_to_string(group.join(file)).ok()?.trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_files(membership: &str, files: &[(&str, &str)]) -> u64 {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        allowance(membership, root.path()).unwrap_or(u64::MAX)
    }

    #[test]
    fn the_strictest_group_of_version_2_decides() {
        let in_task =
            |files: &[_]| with_files("0::/job/task\n", &[files, &[("job/task/memory.swap.max", "max")]].concat());
        assert_eq!(in_task(&[]), u64::MAX);
        assert_eq!(in_task(&[("job/memory.swap.max", "0")]), 0);
        assert_eq!(in_task(&[("job/memory.swap.max", "90"), ("job/memory.swap.current", "30")]), 60);
        assert_eq!(in_task(&[("job/memory.swap.max", "90"), ("memory.swap.max", "20")]), 20);
        assert_eq!(with_files("0::/\n", &[("memory.swap.max", "0")]), 0);
    }

    #[test]
    fn version_1_may_swap_the_difference_of_its_limits() {
        let none = 9_223_372_036_854_771_712_u64;
        for (memory, both, swappiness, expected) in [
            (100, 100, "60", 0),
            (100, 150, "60", 40),
            (100, none, "60", u64::MAX),
            (100, none, "0", 0),
            (none, none, "0", u64::MAX),
        ] {
            let statistics =
                format!("hierarchical_memory_limit {memory}\nhierarchical_memsw_limit {both}\ntotal_swap 10");
            // On the host, and in a container.
            for group in ["memory/docker/1", "memory"] {
                let [first, second] = ["stat", "swappiness"].map(|name| format!("{group}/memory.{name}"));
                let files = [(&*first, &*statistics), (&*second, swappiness)];
                assert_eq!(with_files("5:cpu,cpuacct:/\n4:memory:/docker/1\n0::/\n", &files), expected, "{statistics}");
            }
        }
    }
}
