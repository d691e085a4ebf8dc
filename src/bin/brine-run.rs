fn main() -> std::process::ExitCode {
    brine::run_main()
}
