//! The only unsafe code of the crate: libyaml's parser and emitter, behind owned events.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::{null, null_mut};

use libyaml_rs as sys;

use super::{Error, Style};

pub enum Event {
    StreamEnd,
    DocumentStart,
    Alias(String),
    Scalar {
        anchor: Option<String>,
        tag: Option<String>,
        text: String,
        plain: bool,
    },
    SequenceStart {
        anchor: Option<String>,
        tag: Option<String>,
    },
    MappingStart {
        anchor: Option<String>,
        tag: Option<String>,
    },
    /// Of a sequence or a mapping.
    End,
    Other,
}

pub struct Parser<'a> {
    /// Boxed, because libyaml keeps a pointer to it.
    raw: Box<MaybeUninit<sys::yaml_parser_t>>,
    input: &'a str,
    _single_threaded: PhantomData<*mut ()>,
}

impl<'a> Parser<'a> {
    pub fn new(input: &'a str) -> Result<Self, Error> {
        let mut raw = Box::new_uninit();
        // SAFETY: the box is initialised before use and never moves; `input` outlives it.
        unsafe {
            if sys::yaml_parser_initialize(raw.as_mut_ptr()).fail {
                return Err(Error { line: 1, problem: "the YAML parser did not start".into() });
            }
            sys::yaml_parser_set_encoding(raw.as_mut_ptr(), sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(raw.as_mut_ptr(), input.as_ptr(), input.len() as u64);
        }
        Ok(Self { raw, input, _single_threaded: PhantomData })
    }

    /// The next event and its line.
    pub fn next(&mut self) -> Result<(Event, usize), Error> {
        let mut raw = MaybeUninit::<sys::yaml_event_t>::uninit();
        // SAFETY: the event is read only after a successful parse, and is copied before it is deleted.
        unsafe {
            if sys::yaml_parser_parse(self.raw.as_mut_ptr(), raw.as_mut_ptr()).fail {
                return Err(self.error());
            }
            let event = raw.assume_init_ref();
            let owned = (copy_event(event), event.start_mark.line as usize + 1);
            sys::yaml_event_delete(raw.as_mut_ptr());
            Ok(owned)
        }
    }

    fn error(&self) -> Error {
        // SAFETY: the parser is initialised, and its messages are static strings.
        let (parser, mut problem, context) = unsafe {
            let parser = self.raw.assume_init_ref();
            (parser, text(parser.problem.cast()).unwrap_or_default(), text(parser.context.cast()))
        };
        if let Some(context) = context {
            problem += &format!(" ({context} that starts on line {})", parser.context_mark.line + 1);
        }
        let line = match parser.error {
            // Where a character is refused, libyaml gives only its offset.
            sys::YAML_READER_ERROR => {
                self.input.bytes().take(parser.problem_offset as usize).filter(|b| *b == b'\n').count()
            }
            _ => parser.problem_mark.line as usize,
        };
        if self.input.lines().nth(line).is_some_and(|text| text.trim_start_matches([' ', '-']).starts_with('\t')) {
            problem += "; the line is indented with a tab, and YAML needs spaces";
        }
        Error { line: line + 1, problem }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` initialised it.
        unsafe { sys::yaml_parser_delete(self.raw.as_mut_ptr()) }
    }
}

/// # Safety
/// `pointer` is null or ends in a NUL.
unsafe fn text(pointer: *const u8) -> Option<String> {
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast()) }.to_string_lossy().into_owned())
}

/// # Safety
/// `event` comes from a successful parse.
unsafe fn copy_event(event: &sys::yaml_event_t) -> Event {
    let data = &event.data;
    // SAFETY: each arm reads the union's member for its own type of event.
    unsafe {
        match event.type_ {
            sys::YAML_STREAM_END_EVENT | sys::YAML_NO_EVENT => Event::StreamEnd,
            sys::YAML_DOCUMENT_START_EVENT => Event::DocumentStart,
            sys::YAML_ALIAS_EVENT => Event::Alias(text(data.alias.anchor).unwrap_or_default()),
            sys::YAML_SCALAR_EVENT => Event::Scalar {
                anchor: text(data.scalar.anchor),
                tag: text(data.scalar.tag),
                text: String::from_utf8_lossy(std::slice::from_raw_parts(
                    data.scalar.value,
                    data.scalar.length as usize,
                ))
                .into_owned(),
                plain: data.scalar.style == sys::YAML_PLAIN_SCALAR_STYLE,
            },
            sys::YAML_SEQUENCE_START_EVENT => {
                Event::SequenceStart { anchor: text(data.sequence_start.anchor), tag: text(data.sequence_start.tag) }
            }
            sys::YAML_MAPPING_START_EVENT => {
                Event::MappingStart { anchor: text(data.mapping_start.anchor), tag: text(data.mapping_start.tag) }
            }
            sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => Event::End,
            _ => Event::Other,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// With no quotes, where the syntax allows.
    Any,
    Quoted,
    /// A literal block with the tag `!!binary`.
    Binary,
}

/// Its methods can only build a well-formed stream of UTF-8, on which libyaml's emitter does not fail.
pub struct Emitter(Box<MaybeUninit<sys::yaml_emitter_t>>);

impl Emitter {
    pub fn document(style: &Style, body: impl FnOnce(&mut Self)) -> String {
        unsafe fn append(out: *mut c_void, bytes: *mut u8, length: u64) -> i32 {
            // SAFETY: `out` is the vector below, and libyaml passes its own buffer.
            unsafe { (*out.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length as usize)) };
            1
        }
        let mut out = Vec::<u8>::new();
        let mut emitter = Self(Box::new_uninit());
        // SAFETY: the emitter is initialised first and deleted last, and `out` is not touched in between.
        unsafe {
            let _ = sys::yaml_emitter_initialize(emitter.0.as_mut_ptr());
            sys::yaml_emitter_set_output(emitter.0.as_mut_ptr(), append, (&raw mut out).cast());
            sys::yaml_emitter_set_unicode(emitter.0.as_mut_ptr(), style.unicode);
            sys::yaml_emitter_set_indent(emitter.0.as_mut_ptr(), style.indent);
            sys::yaml_emitter_set_width(emitter.0.as_mut_ptr(), style.width);
            emitter.emit(|event| sys::yaml_stream_start_event_initialize(event, sys::YAML_UTF8_ENCODING).ok);
            let implicit = !style.explicit_start;
            emitter.emit(|event| {
                sys::yaml_document_start_event_initialize(event, null_mut(), null_mut(), null_mut(), implicit).ok
            });
            body(&mut emitter);
            emitter.emit(|event| sys::yaml_document_end_event_initialize(event, !style.explicit_end).ok);
            emitter.emit(|event| sys::yaml_stream_end_event_initialize(event).ok);
            sys::yaml_emitter_delete(emitter.0.as_mut_ptr());
        }
        String::from_utf8_lossy(&out).into_owned()
    }

    pub fn scalar(&mut self, text: &str, quoting: Quoting) {
        let (tag, style) = match quoting {
            Quoting::Binary => (c"tag:yaml.org,2002:binary".as_ptr().cast(), sys::YAML_LITERAL_SCALAR_STYLE),
            _ => (null(), sys::YAML_ANY_SCALAR_STYLE),
        };
        let length = i32::try_from(text.len()).unwrap_or(i32::MAX);
        // The emitter picks a style in which it may leave out the tag, so these two decide on the quotes.
        let plain = quoting == Quoting::Any;
        let quoted = quoting != Quoting::Binary;
        // SAFETY: libyaml copies `length` bytes of the text, and the tag.
        self.emit(|event| unsafe {
            sys::yaml_scalar_event_initialize(event, null(), tag, text.as_ptr(), length, plain, quoted, style).ok
        });
    }

    pub fn sequence(&mut self, flow: bool, items: impl FnOnce(&mut Self)) {
        let style = if flow { sys::YAML_FLOW_SEQUENCE_STYLE } else { sys::YAML_BLOCK_SEQUENCE_STYLE };
        // SAFETY: these events hold no pointers.
        self.emit(|event| unsafe { sys::yaml_sequence_start_event_initialize(event, null(), null(), true, style).ok });
        items(self);
        self.emit(|event| unsafe { sys::yaml_sequence_end_event_initialize(event).ok });
    }

    pub fn mapping(&mut self, flow: bool, entries: impl FnOnce(&mut Self)) {
        let style = if flow { sys::YAML_FLOW_MAPPING_STYLE } else { sys::YAML_BLOCK_MAPPING_STYLE };
        // SAFETY: these events hold no pointers.
        self.emit(|event| unsafe { sys::yaml_mapping_start_event_initialize(event, null(), null(), true, style).ok });
        entries(self);
        self.emit(|event| unsafe { sys::yaml_mapping_end_event_initialize(event).ok });
    }

    fn emit(&mut self, initialise: impl FnOnce(*mut sys::yaml_event_t) -> bool) {
        let mut event = MaybeUninit::uninit();
        if initialise(event.as_mut_ptr()) {
            // SAFETY: the event is initialised, and the emitter takes it over.
            let _ = unsafe { sys::yaml_emitter_emit(self.0.as_mut_ptr(), event.as_mut_ptr()) };
        }
    }
}
