//! Unified diffs with the hunks that Python's difflib finds: the longest common run, then the same on each side.

use std::collections::HashMap;
use std::ops::Range;

/// How many unchanged lines are shown around a change.
const CONTEXT: usize = 3;
/// From this many lines on, difflib takes very common lines for junk.
const LONG_FILE: usize = 200;
/// How many steps the search for the longest runs may take: this many, and more for each line.
const LEAST_EFFORT: usize = 1_000_000;
const EFFORT_PER_LINE: usize = 20;

/// A run of lines that both sides have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    old: usize,
    new: usize,
    length: usize,
}

/// Lines of the old side that give way to lines of the new.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

/// The diff of two decoded texts; empty where they are equal.
pub fn unified(old: &str, new: &str) -> String {
    super::shown(&unified_lines(&super::lines(old), &super::lines(new), ["", ""]).concat())
}

/// The pieces of a diff. Its headers end in a newline; the other lines end as they did.
pub fn unified_lines(old: &[&str], new: &[&str], names: [&str; 2]) -> Vec<String> {
    let edits = edits(old, new);
    let mut out = Vec::new();
    for hunk in edits.chunk_by(|earlier, later| later.old.start - earlier.old.end <= 2 * CONTEXT) {
        let Some(first) = hunk.first() else { continue };
        let last = hunk.last().unwrap_or(first);
        if out.is_empty() {
            out.extend([format!("--- {}\n", names[0]), format!("+++ {}\n", names[1])]);
        }
        let before = first.old.start.min(CONTEXT);
        let after = (old.len() - last.old.end).min(CONTEXT);
        let old_span = span(first.old.start - before..last.old.end + after);
        let new_span = span(first.new.start - before..last.new.end + after);
        out.push(format!("@@ -{old_span} +{new_span} @@\n"));

        let mut add = |mark: char, lines: &[&str]| out.extend(lines.iter().map(|line| format!("{mark}{line}")));
        let mut position = first.old.start - before;
        for edit in hunk {
            add(' ', &old[position..edit.old.start]);
            add('-', &old[edit.old.clone()]);
            add('+', &new[edit.new.clone()]);
            position = edit.old.end;
        }
        add(' ', &old[position..position + after]);
    }
    out
}

/// A range of lines as the header of a hunk writes it.
fn span(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        length => format!("{},{length}", lines.start + 1),
    }
}

/// What lies between the runs that both sides have.
fn edits(old: &[&str], new: &[&str]) -> Vec<Edit> {
    let mut runs = common_runs(old, new);
    // An empty run at the end closes the last gap.
    runs.push(Run { old: old.len(), new: new.len(), length: 0 });
    runs.sort_unstable();

    let mut edits = Vec::new();
    let mut old_done = 0;
    let mut new_done = 0;
    for run in runs {
        let gap = Edit { old: old_done..run.old, new: new_done..run.new };
        if !gap.old.is_empty() || !gap.new.is_empty() {
            edits.push(gap);
        }
        old_done = run.old + run.length;
        new_done = run.new + run.length;
    }
    edits
}

/// In no particular order.
fn common_runs(old: &[&str], new: &[&str]) -> Vec<Run> {
    let by_line = places_by_line(new);
    let places: Vec<&[usize]> = old.iter().map(|line| by_line.get(line).map_or(&[][..], Vec::as_slice)).collect();

    let mut runs = Vec::new();
    let mut effort = LEAST_EFFORT + EFFORT_PER_LINE * (old.len() + new.len());
    // Each part comes with the length that none of its runs exceeds.
    let mut unmatched = vec![(Edit { old: 0..old.len(), new: 0..new.len() }, usize::MAX)];
    while let Some((part, most)) = unmatched.pop() {
        let (run, most) = if effort > 0 {
            let longest = longest_run(&places, &part, most, &mut effort);
            (widen(longest, old, new, &part), longest.length)
        } else {
            (any_run(&places, old, new, &part), most)
        };
        if run.length > 0 {
            runs.push(run);
            let above = Edit { old: part.old.start..run.old, new: part.new.start..run.new };
            let below = Edit { old: run.old + run.length..part.old.end, new: run.new + run.length..part.new.end };
            unmatched.push((above, most));
            unmatched.push((below, most));
        }
    }
    runs
}

/// Where each line occurs, in rising order.
fn places_by_line<'a>(lines: &[&'a str]) -> HashMap<&'a str, Vec<usize>> {
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, line) in lines.iter().enumerate() {
        places.entry(line).or_default().push(place);
    }
    if lines.len() >= LONG_FILE {
        // A line that makes up more than a hundredth of the file starts no run.
        places.retain(|_, found| found.len() <= lines.len() / 100 + 1);
    }
    places
}

fn within<'a>(places: &'a [usize], range: &Range<usize>) -> &'a [usize] {
    let start = places.partition_point(|place| *place < range.start);
    let end = places.partition_point(|place| *place < range.end);
    &places[start..end]
}

/// The earliest of the longest runs, or the best so far when `effort` runs out. `places` holds, for each old line,
/// where the new side has it.
fn longest_run(places: &[&[usize]], part: &Edit, most: usize, effort: &mut usize) -> Run {
    let mut best = Run { old: part.old.start, new: part.new.start, length: 0 };
    // For each run that ends at the old line before this one, its last new line and its length.
    let mut ending_above: Vec<(usize, usize)> = Vec::new();
    for old in part.old.clone() {
        if best.length >= most || *effort == 0 {
            break;
        }
        let mut ending_here = Vec::new();
        for &new in within(places[old], &part.new) {
            let above = ending_above.binary_search_by_key(&new, |(place, _)| place + 1);
            let length = above.map_or(1, |found| ending_above[found].1 + 1);
            ending_here.push((new, length));
            if length > best.length {
                best = Run { old: old + 1 - length, new: new + 1 - length, length };
            }
        }
        *effort = effort.saturating_sub(1 + ending_here.len());
        ending_above = ending_here;
    }
    best
}

/// The lines that both sides end or start with, or else the first run. The diff is right, but may not be the shortest.
fn any_run(places: &[&[usize]], old: &[&str], new: &[&str], part: &Edit) -> Run {
    let ends = [(part.old.end, part.new.end), (part.old.start, part.new.start)];
    let shared = part.old.clone().filter_map(|line| Some((line, *within(places[line], &part.new).first()?)));
    let seeds = ends.into_iter().chain(shared).map(|(old, new)| Run { old, new, length: 0 });
    let mut runs = seeds.map(|seed| widen(seed, old, new, part));
    runs.find(|run| run.length > 0).unwrap_or(Run { old: part.old.start, new: part.new.start, length: 0 })
}

/// Grows a run in both directions, over the lines that are the same on both sides.
fn widen(run: Run, old: &[&str], new: &[&str], part: &Edit) -> Run {
    let same = |(old, new): &(&&str, &&str)| old == new;
    let above = old[part.old.start..run.old].iter().rev().zip(new[part.new.start..run.new].iter().rev());
    let below = old[run.old + run.length..part.old.end].iter().zip(&new[run.new + run.length..part.new.end]);
    let above = above.take_while(same).count();
    let below = below.take_while(same).count();
    Run { old: run.old - above, new: run.new - above, length: run.length + above + below }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few different lines make many runs, so the larger cases spend all of the effort.
    #[test]
    fn edits_turn_the_old_lines_into_the_new() {
        let mut random = fastrand::Rng::with_seed(1);
        let words: Vec<_> = (0..150).map(|number| number.to_string()).collect();
        for size in [0, 1, 5, 300, 20_000] {
            let old: Vec<&str> = (0..size).map(|_| words[random.usize(..words.len())].as_str()).collect();
            let new: Vec<&str> = old.iter().map(|line| if random.u8(..10) == 0 { "changed" } else { line }).collect();
            let mut patched = old.clone();
            for edit in edits(&old, &new).into_iter().rev() {
                patched.splice(edit.old, new[edit.new].iter().copied());
            }
            assert_eq!(patched, new);
        }
    }
}
