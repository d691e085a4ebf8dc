fn main() -> std::process::ExitCode {
    brine::main()
}
