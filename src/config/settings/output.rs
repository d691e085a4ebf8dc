//! Results and the log.

use std::path::PathBuf;

use tracing::level_filters::LevelFilter;

use crate::config::OnUse;
use crate::config::schema::{on, sets, settings, text, typed};
use crate::config::values::{Format, Names, StateOutput};

settings! {
    Output, "Output" {
        /// highstate, nested, grouped, markdown, json, yaml, txt, raw, pprint, newline_values_only or quiet
        format as "output": Format = "highstate" => [text(&["--out", "--output"], "FORMAT")];
        /// Print all results as one document, at the end
        is_static as "static": bool => [on(&["--static", "-s"])];
        /// The indent of json, yaml and pprint; negative for one line
        output_indent: Option<i32> => [text(&["--out-indent", "--output-indent"], "N")];
        /// Write the results to a file, which is private if it is new
        output_file: Option<PathBuf> => [text(&["--out-file", "--output-file"], "FILE")];
        /// Add to that file
        output_file_append: bool => [on(&["--out-file-append", "--output-file-append"])];
        /// full, terse, mixed, changes or filter; add _id to show IDs for names
        state_output: StateOutput = "full" => [text(&["--state-output", "--state_output"], "MODE")];
        /// False leaves out the states that had nothing to do
        state_verbose: bool = true => [typed(&["--state-verbose", "--state_verbose"], "BOOL")];
        /// Show the lines of commands as they come, and each state as it ends, on stderr
        live as "live_output": bool => [on(&["--live"])];
        /// Mask secrets in every format and in the results of every function
        mask_secrets: bool => [on(&["--mask-secrets"])];
        /// Say on stderr where the time went
        is_profiled as "profile_run": bool => [on(&["--profile"])];
        /// No colour, even on a terminal
        no_color: bool => [on(&["--no-color", "--no-colour"])];
        /// Colour, even on a pipe
        force_color: bool => [on(&["--force-color", "--force-colour"])];
        /// debug, info, warning, error, quiet, or another of Salt's names
        log_level: LevelFilter = "warning" => [
            text(&["--log-level", "-l"], "LEVEL"),
            sets(&["--verbose", "-v"], "info", "The same as --log-level info"),
        ];
        /// Also write the log to a file
        ssh_log_file: Option<PathBuf> => [text(&["--log-file"], "FILE")];
        /// That file's level
        log_level_logfile: OnUse<Option<LevelFilter>> => [text(&["--log-file-level"], "LEVEL")];
        /// Colour on a terminal
        color: bool = true;
        /// Leave out the states that had nothing to do
        state_output_diff: bool;
        /// Show each state's start and duration
        state_output_profile: bool = true;
        /// Under `filter`, the results that take one line: True, False or None
        state_output_terse: Names;
        /// Under `filter`, the results that are left out
        state_output_exclude: Names;
    }
}
