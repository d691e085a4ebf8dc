//! Requests from the host. Downloads, which other modules need too, are in `source::http`.

mod functions;
mod states;
