//! The `fulmar` command.

mod cli;

use fulmar_kernels::Heap;

#[global_allocator]
static HEAP: Heap = Heap;

fn main() -> std::process::ExitCode {
    Heap::return_freed_arrays();
    cli::main()
}
