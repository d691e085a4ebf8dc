/// Rendering is mostly small allocations, which the system's allocator serves at half the speed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    brine::main()
}
