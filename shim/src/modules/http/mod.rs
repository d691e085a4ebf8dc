//! `http.query` and the `http` states: requests from the host, through its `curl`.
//!
//! Downloads, which other modules need too, are in `source::http`.

mod functions;
mod request;
mod states;
