//! The `fulmar` command.

use std::io::Write;
use std::process::{self, ExitCode};

use fulmar_kernels::HugePageAllocator;

#[global_allocator]
static ALLOCATOR: HugePageAllocator = HugePageAllocator;

fn main() -> ExitCode {
    HugePageAllocator::return_freed_arrays();
    // Among several ranks, the job's own hook replaces this one.
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(std::io::stderr(), "error: {panic}");
        process::exit(1)
    }));
    fulmar::command_line()
}
