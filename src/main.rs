//! The `fulmar` command.

mod cli;

use fulmar_kernels::HugePageAllocator;

#[global_allocator]
static HEAP: HugePageAllocator = HugePageAllocator;

fn main() -> std::process::ExitCode {
    HugePageAllocator::return_freed_arrays();
    cli::main()
}
