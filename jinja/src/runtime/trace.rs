//! Where in the output each value of the top-level template stands, so that a fault in the output can name its line.

use parking_lot::Mutex;

use crate::Printed;

#[derive(Default)]
pub struct Trace(Mutex<State>);

#[derive(Default)]
struct State {
    /// How many files, macros and blocks are collecting their text. Only that of the first goes to the output.
    depth: isize,
    length: usize,
    /// That of the value which is about to be printed.
    line: Option<usize>,
    printed: Vec<Printed>,
}

impl Trace {
    pub fn change_depth(&self, by: isize) {
        self.0.lock().depth += by;
    }

    pub fn collecting<T>(&self, work: impl FnOnce() -> T) -> T {
        self.change_depth(1);
        let done = work();
        self.change_depth(-1);
        done
    }

    pub fn expect_value(&self, line: usize) {
        self.0.lock().line = Some(line);
    }

    pub fn print(&self, length: usize) {
        let mut state = self.0.lock();
        let line = state.line.take();
        if state.depth == 1 {
            let range = state.length..state.length + length;
            state.length = range.end;
            state.printed.extend(line.map(|line| Printed { range, line }));
        }
    }

    /// Nothing, if the output has come about in a way that was not followed, such as `super()`.
    pub fn finish(&self, output: &str) -> Vec<Printed> {
        let mut state = self.0.lock();
        if state.length == output.len() { std::mem::take(&mut state.printed) } else { Vec::new() }
    }
}
