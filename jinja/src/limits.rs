//! Where a runaway template is stopped. Each limit is far above what real trees need.

/// Items of one `range()`, as in Salt.
pub const RANGE: usize = 100_000;
/// Items of one list or dict.
pub const ITEMS: usize = 1_000_000;
/// Bytes of one string.
pub const TEXT: usize = 64 << 20;
/// Bytes that one render prints, counted again for each macro or include that they pass through.
pub const OUTPUT: usize = 256 << 20;
/// Bytes of the strings, lists and dicts that one render holds at a time.
pub const MEMORY: usize = 256 << 20;
/// CPU time of one render, which stops slow steps that stay within the other limits.
pub const CPU_SECONDS: i64 = 30;
/// Renders within renders, as through `slsutil.renderer`.
pub const RENDERS: usize = 16;
/// Bytes of stack that a render needs at the other limits, in a debug build too.
pub const STACK: usize = 32 << 20;
/// Loop turns, macro calls and includes of one render.
pub const STEPS: usize = 2_000_000;
/// Values that one comparison, printing or conversion visits.
pub const VISITS: usize = 5_000_000;
/// Nesting of brackets in an expression, and of tags in a file.
pub const NESTING: usize = 48;
/// Operators applied one after another in an expression, and open `elif` branches.
pub const CHAIN: usize = 500;
/// minijinja's measure of depth. It allows about 75 nested macro calls or 28 nested imports.
pub const RECURSION: usize = 500;
