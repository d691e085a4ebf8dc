//! The time at which a command began, which is also its jid.

use jiff::Timestamp;
use parking_lot::Mutex;

/// True to the millisecond. The process's id gives the last three digits: commands that start together can read the
/// same microsecond, and the history would take them for one.
pub fn distinct() -> Timestamp {
    // A worker may begin several commands within a millisecond.
    static LAST: Mutex<i64> = Mutex::new(0);

    let now = Timestamp::now();
    let own = now.as_millisecond() * 1000 + i64::from(std::process::id() % 1000);
    let mut last = LAST.lock();
    *last = if (own..own + 1000).contains(&last) { *last + 1 } else { own };
    Timestamp::from_microsecond(*last).unwrap_or(now)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn commands_that_begin_together_have_different_times() {
        let times: HashSet<_> = (0..500).map(|_| super::distinct()).collect();
        assert_eq!(times.len(), 500);
    }
}
