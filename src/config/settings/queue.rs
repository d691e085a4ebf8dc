//! The queue's backends. The names and defaults of PostgreSQL's are Salt's.

use std::path::PathBuf;

use brine_data::Value;

use crate::config::schema::settings;
use crate::config::values::DataFolder;
use crate::config::{Located, OnUse};

settings! {
    Queue, "The queue" {
        /// The `queue` and the `backend` of jobs that name none
        runner_queue: Value;
        /// The folder of the sqlite backend [default: queues, in cachedir]
        sqlite_queue_dir: OnUse<Option<DataFolder>>;
        /// The server of the pgjsonb backend
        host as "queue.pgjsonb.host": OnUse<String> = "salt";
        /// Its port
        port as "queue.pgjsonb.port": OnUse<u16> = 5432;
        /// The role
        user as "queue.pgjsonb.user": OnUse<String> = "salt";
        /// The role's password
        password as "queue.pgjsonb.password": OnUse<String> = "salt";
        /// The database
        dbname as "queue.pgjsonb.dbname": OnUse<String> = "salt";
        /// disable, prefer, require, verify-ca or verify-full
        sslmode as "queue.pgjsonb.sslmode": OnUse<Located<String>> = "prefer";
        /// The authorities to trust, in place of the system's
        sslrootcert as "queue.pgjsonb.sslrootcert": OnUse<Located<Option<PathBuf>>>;
        /// The client's certificate
        sslcert as "queue.pgjsonb.sslcert": OnUse<Located<Option<PathBuf>>>;
        /// That certificate's key
        sslkey as "queue.pgjsonb.sslkey": OnUse<Located<Option<PathBuf>>>;
        /// Refused: brine checks no revocation list
        sslcrl as "queue.pgjsonb.sslcrl": OnUse<Located<bool>>;
    }
}
