//! What the shim may ask of the controller: files, rendered templates and the functions answered there.

mod held;

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::sync::Arc;

use brine_data::Dict;
use brine_wire::{Answer, Args, Blob, CallError, Context, Digest, ErrorKind, Question, Result, Returned};
use brine_wire::{Prefetched, Template, TemplateSource, Tree, fail};
use parking_lot::Mutex;
use sha2::{Digest as _, Sha256};

pub(crate) use held::Holder;
use held::Holding;

/// How many parts of a large file are in flight.
const WINDOW: usize = 8;
/// A small file that must be fetched brings along this many bytes of those that the run is likely to want next.
const READ_AHEAD_BYTES: u64 = 2 << 20;
/// It brings along no more files than this.
const READ_AHEAD_BLOBS: usize = 1000;
/// Beyond this, the files that were read ahead are dropped.
const MAX_FETCHED_BYTES: u64 = 4 * READ_AHEAD_BYTES;

/// Waits for the answer to a question that is on its way.
pub type Awaited = Box<dyn FnOnce() -> Result<Answer>>;

/// Carries questions to the controller.
pub trait Ask: Send + Sync {
    fn ask(&self, question: Question) -> Awaited;
}

/// The controller, as one call or one state sees it.
#[derive(Clone)]
pub struct Controller {
    line: Arc<dyn Ask>,
    received: Arc<Mutex<Received>>,
    saltenv: String,
}

/// What the controller has sent so far, and need not be asked for again.
#[derive(Default)]
struct Received {
    /// The answers that came with the run, by the key of their question.
    prefetched: HashMap<Digest, Arc<Prefetched>>,
    /// The results of [`Controller::recall`], by function.
    recalled: HashMap<&'static str, Arc<Dict>>,
    /// The small files that answers have named, in the order in which the run will meet them.
    upcoming: VecDeque<Blob>,
    /// The bytes of small files.
    fetched: HashMap<Digest, Vec<u8>>,
    /// The files that a real run keeps until its end.
    held: HashMap<Digest, Holding>,
}

impl Controller {
    pub fn new(line: Arc<dyn Ask>, saltenv: &str) -> Self {
        Self { line, received: Arc::default(), saltenv: saltenv.into() }
    }

    /// Where a `salt://` URL points unless it says otherwise.
    pub fn saltenv(&self) -> &str {
        &self.saltenv
    }

    pub fn in_saltenv(&self, saltenv: &str) -> Self {
        Self { saltenv: saltenv.into(), ..self.clone() }
    }

    /// A function that the controller answers, such as `pillar.get`.
    pub fn call(&self, function: &str, args: Args) -> Result<Returned> {
        match self.ask(Question::Call { function: function.into(), args })? {
            Answer::Returned(returned) => Ok(returned),
            // The call changed what templates see, so what was rendered ahead is stale.
            Answer::Renewed(returned) => {
                self.forget_prefetched();
                returned
            }
            _ => Err(mismatch()),
        }
    }

    /// The mapping that a function without arguments gives, asked for once a request.
    pub(crate) fn recall(&self, function: &'static str) -> Result<Arc<Dict>> {
        if let Some(known) = self.received.lock().recalled.get(function) {
            return Ok(known.clone());
        }
        let brine_data::Value::Dict(mapping) = self.call(function, Args::default())?.value else {
            return Err(mismatch());
        };
        Ok(self.received.lock().recalled.entry(function).or_insert(Arc::new(mapping)).clone())
    }

    /// The size and digest of a `salt://` file, without its bytes.
    pub fn find(&self, url: &str) -> Result<Option<Blob>> {
        match self.ask(Question::Find { url: url.into(), saltenv: self.saltenv.clone() })? {
            Answer::Blob(blob) => Ok(Some(blob)),
            Answer::Absent => Ok(None),
            _ => Err(mismatch()),
        }
    }

    pub fn list(&self, url: &str) -> Result<Option<Tree>> {
        match self.ask(Question::List { url: url.into(), saltenv: self.saltenv.clone() })? {
            Answer::Tree(tree) => Ok(Some(tree)),
            Answer::Absent => Ok(None),
            _ => Err(mismatch()),
        }
    }

    pub fn render(&self, source: TemplateSource, engine: &str, context: Dict) -> Result<Blob> {
        let template = Template { source, engine: engine.into(), context, saltenv: self.saltenv.clone() };
        match self.ask(Question::Render(template))? {
            Answer::Blob(blob) => Ok(blob),
            _ => Err(mismatch()),
        }
    }

    /// Sends a question without waiting, for a caller that keeps several in flight.
    pub fn send(&self, question: Question) -> Awaited {
        self.line.ask(question)
    }

    pub fn read(&self, blob: &Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.copy(blob, &mut bytes)?;
        Ok(bytes)
    }

    /// Streams a blob in constant memory, and fails unless all of it arrived unchanged.
    pub fn copy(&self, blob: &Blob, out: &mut dyn Write) -> Result<()> {
        if let Some(mut held) = self.holding(blob).as_ref().and_then(|holding| holding.reader(blob)) {
            return io::copy(&mut held, out).map(drop).context(|| "cannot write");
        }
        let mut hasher = Sha256::new();
        let mut take = |bytes: &[u8]| {
            hasher.update(bytes);
            out.write_all(bytes).context(|| "cannot write")
        };
        if is_small(blob) {
            take(&self.read_small(blob)?)?;
        } else {
            let mut offsets = (0..blob.size).step_by(Question::MAX_PART as usize);
            let mut in_flight: VecDeque<_> =
                offsets.by_ref().take(WINDOW).map(|offset| self.ask_for_part(blob, offset)).collect();
            while let Some(part) = in_flight.pop_front() {
                in_flight.extend(offsets.next().map(|offset| self.ask_for_part(blob, offset)));
                take(&bytes_of(part)?)?;
            }
        }

        if Digest(hasher.finalize().into()) != blob.digest {
            fail!("the source changed on the controller during the run; run again");
        }
        Ok(())
    }

    /// No more than the first `length` bytes of a blob.
    pub fn head(&self, blob: &Blob, length: u32) -> Result<Vec<u8>> {
        if let Some(held) = self.holding(blob).as_ref().and_then(|holding| holding.reader(blob)) {
            let mut head = Vec::new();
            held.take(length.into()).read_to_end(&mut head).context(|| "cannot read a source")?;
            return Ok(head);
        }
        bytes_of(self.line.ask(Question::Read { digest: blob.digest, offset: 0, length }))
    }

    fn holding(&self, blob: &Blob) -> Option<Holding> {
        self.received.lock().held.get(&blob.digest).cloned()
    }

    /// Takes in the answers that the controller worked out ahead and sent with a run.
    pub(crate) fn accept(&self, prefetched: Vec<Prefetched>) {
        let mut received = self.received.lock();
        for one in prefetched {
            received.note_upcoming(&one.answer);
            received.prefetched.insert(one.key, one.into());
        }
    }

    /// Those of them that still hold.
    pub(crate) fn prefetched(&self) -> Vec<Arc<Prefetched>> {
        self.received.lock().prefetched.values().cloned().collect()
    }

    /// Sends questions whose answers hold for the rest of the run. What it returns waits for them.
    pub(crate) fn ask_ahead(&self, questions: Vec<Question>) -> impl FnOnce() -> Result<()> {
        let keyed = questions.into_iter().filter_map(|question| Some((question.key()?, question)));
        let awaited: Vec<_> = keyed.map(|(key, question)| (key, self.send_unless_known(key, question))).collect();
        move || {
            for (key, answer) in awaited {
                match answer() {
                    Ok(answer) => self.accept(vec![Prefetched { key, answer, askers: Vec::new(), is_lasting: true }]),
                    Err(error) if error.kind == ErrorKind::Disconnected => return Err(error),
                    // The state that needs it asks again, and reports the failure.
                    Err(_) => {}
                }
            }
            Ok(())
        }
    }

    /// For when the grains or the pillar changed, from which the answers were made.
    pub(crate) fn forget_prefetched(&self) {
        let mut received = self.received.lock();
        received.prefetched.retain(|_, known| known.is_lasting);
        received.recalled.clear();
    }

    fn known(&self, key: Digest) -> Option<Answer> {
        self.received.lock().prefetched.get(&key).map(|known| known.answer.clone())
    }

    fn send_unless_known(&self, key: Digest, question: Question) -> Awaited {
        match self.known(key) {
            Some(known) => Box::new(|| Ok(known)),
            None => self.line.ask(question),
        }
    }

    fn ask(&self, question: Question) -> Result<Answer> {
        if let Some(known) = question.key().and_then(|key| self.known(key)) {
            return Ok(known);
        }
        let awaited = self.line.ask(question);
        let answer = awaited()?;
        self.received.lock().note_upcoming(&answer);
        Ok(answer)
    }

    fn ask_for_part(&self, blob: &Blob, offset: u64) -> Awaited {
        self.line.ask(Question::Read { digest: blob.digest, offset, length: Question::MAX_PART })
    }

    /// Fetches the next small files in the same round trip, so that many files do not cost one each.
    fn read_small(&self, blob: &Blob) -> Result<Vec<u8>> {
        let others = {
            let mut received = self.received.lock();
            if let Some(bytes) = received.fetched.get(&blob.digest) {
                return Ok(bytes.clone());
            }
            received.take_after(blob)
        };

        // All the questions go out before the first answer is awaited.
        let wanted = self.ask_for_part(blob, 0);
        let others: Vec<_> = others.iter().map(|other| (other.digest, self.ask_for_part(other, 0))).collect();
        let bytes = bytes_of(wanted)?;
        let mut fetched = HashMap::new();
        for (digest, part) in others {
            // A file that fails here is asked for again by the state that needs it.
            if let Ok(bytes) = bytes_of(part) {
                fetched.insert(digest, bytes);
            }
        }
        fetched.insert(blob.digest, bytes.clone());

        let mut received = self.received.lock();
        if received.fetched.values().map(|kept| kept.len() as u64).sum::<u64>() > MAX_FETCHED_BYTES {
            received.fetched.clear();
        }
        received.fetched.extend(fetched);
        Ok(bytes)
    }
}

impl Received {
    fn note_upcoming(&mut self, answer: &Answer) {
        match answer {
            Answer::Blob(blob) if is_small(blob) => self.upcoming.push_back(*blob),
            Answer::Tree(tree) => self.upcoming.extend(tree.files.iter().map(|(_, blob)| *blob).filter(is_small)),
            _ => {}
        }
    }

    /// The files to read ahead with `blob`. The run has passed those before it, and did not need them.
    fn take_after(&mut self, blob: &Blob) -> Vec<Blob> {
        let Some(position) = self.upcoming.iter().position(|other| other.digest == blob.digest) else {
            return Vec::new();
        };
        self.upcoming.drain(..=position);

        let mut batch = Vec::new();
        let mut size = 0;
        while size < READ_AHEAD_BYTES
            && batch.len() < READ_AHEAD_BLOBS
            && let Some(next) = self.upcoming.pop_front()
        {
            let has_come = self.fetched.contains_key(&next.digest) || self.held.contains_key(&next.digest);
            if next != *blob && !batch.contains(&next) && !has_come {
                size += next.size;
                batch.push(next);
            }
        }
        batch
    }
}

fn is_small(blob: &Blob) -> bool {
    blob.size <= u64::from(Question::MAX_PART)
}

fn bytes_of(part: Awaited) -> Result<Vec<u8>> {
    if let Answer::Bytes(bytes) = part()? { Ok(bytes) } else { Err(mismatch()) }
}

pub(crate) fn mismatch() -> CallError {
    CallError::new(ErrorKind::Disconnected, "the controller's answer does not fit the question")
}
