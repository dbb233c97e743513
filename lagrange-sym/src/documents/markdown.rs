//! Finds the displays of a Markdown document.
//!
//! Only code is left to a Markdown parser. The programs in which notes are written find mathematics first, so that a line
//! of it that begins with `+` opens no list.

use super::pieces::{Cursor, directive};
use super::tex::{Closer, Part, Scanner, is_display, never_closed};
use crate::syntax::Loaded;
use crate::{Result, Span};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use std::ops::Range;
use std::rc::Rc;

struct Code {
    whole: Range<usize>,
    /// The content of a `math` fence.
    math: Option<Range<usize>>,
}

fn code(text: &str) -> Vec<Code> {
    let mut found = Vec::new();
    for (event, whole) in Parser::new(text).into_offset_iter() {
        match (event, found.last_mut()) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                let after_fence = text[whole.clone()].find(['\n', '\r']).map_or(whole.end, |at| whole.start + at);
                let is_math = info.split([' ', '{', '}']).any(|word| word == "math");
                found.push(Code { whole, math: is_math.then_some(after_fence..after_fence) });
            }
            (Event::Start(Tag::CodeBlock(_)) | Event::Code(_), _) => found.push(Code { whole, math: None }),
            (Event::Text(_), Some(Code { whole: fence, math: Some(math) })) if whole.end <= fence.end => {
                math.end = whole.end
            }
            _ => {}
        }
    }
    found
}

/// The length of a display's content. Prose after an empty line shows that the `closer` belongs to another. Each byte
/// that is looked at counts as `work`.
fn length(text: &str, closer: &str, work: &mut usize) -> Option<usize> {
    let length = text.find(closer);
    *work += length.unwrap_or(text.len()) / 8;
    let mut follows_gap = false;
    let is_of_display = |line: &str| {
        let content = line.trim_matches(|c: char| c == '>' || c.is_whitespace());
        let is_formula = content.contains(['\\', '=', '^', '_']) && !content.contains('$');
        !std::mem::replace(&mut follows_gap, content.is_empty()) || content.is_empty() || is_formula
    };
    let is_alone = text[length? + closer.len()..].chars().find(|&c| c != ' ').is_none_or(|c| matches!(c, '\n' | '\r'));
    let is_whole = text[..length?].split('\n').skip(1).all(is_of_display);
    // A `$$` that has a formula after it and a gap before it opens one.
    let last_lines = text[..length?].rsplit('\n').take(2).filter(|line| line.trim().is_empty()).count();
    length.filter(|&length| is_whole && (is_alone || last_lines < 2 || text[..length].matches('\n').nth(1).is_none()))
}

impl Scanner<'_> {
    pub fn markdown(&mut self, main: &Loaded) -> Result<()> {
        let (file, text): (u32, Rc<str>) = (self.admit(main)?.file, main.text.as_str().into());
        let span = |range: Range<usize>| Span { file, start: range.start as u32, end: range.end as u32 };
        let (mut code, mut at, mut line) = (code(&text).into_iter().peekable(), 0, 0);
        while let Some(first) = text[at..].chars().next().filter(|_| self.check_work().is_ok()) {
            while code.next_if(|code| code.whole.start < at).is_some() {}
            let is_quoted = || text[line..].trim_start_matches([' ', '\t']).starts_with('>');
            let mut open = |range: Range<usize>| {
                self.input.cursors = vec![Cursor::new(text.clone(), span(range))];
                self.input.cursors[0].is_quoted = is_quoted();
            };
            let (rest, opener) = (&text[at..], span(at..at + first.len_utf8()));
            if let Some(Code { whole, math }) = code.next_if(|code| code.whole.start == at) {
                if let Some(math) = math {
                    open(math);
                    self.display(opener, &Closer::EndOfText);
                }
                at = whole.end;
            } else if let Some(comment) = rest.strip_prefix("<!--") {
                let comment = comment.split("-->").next().unwrap_or("");
                at += "<!--".len() + comment.len();
                self.parts.extend(directive(comment).map(|it| Part::Directive(span(at - it.len()..at))));
            } else if let Some(closer) = closer(rest, &text[line..at]) {
                // An environment is read with its own `\begin`, which may have arguments.
                let start = at + if rest.starts_with("\\begin") { 0 } else { closer.len() };
                let Some(length) = length(&text[start..], &closer, &mut self.input.work) else {
                    self.parts.push(Part::Display(never_closed(opener)));
                    at += 2;
                    continue;
                };
                open(start..start + length);
                self.display(opener, &Closer::EndOfText);
                at = start + length + closer.len();
            } else if first == '\\' {
                open(at..text.len());
                if let Some(command) = self.input.raw() {
                    self.input.define(&command);
                }
                let unread = self.input.finish();
                at = unread.map_or(text.len(), |unread| unread.start as usize);
            } else {
                at += first.len_utf8();
                line = if matches!(first, '\n' | '\r') { at } else { line };
            }
        }
        self.check_work()
    }
}

/// What ends the display that begins here. Within a line, `\[` is only a bracket that is no link.
fn closer(text: &str, before: &str) -> Option<String> {
    let environment =
        text.strip_prefix("\\begin{").and_then(|rest| rest.split(|c: char| !c.is_alphabetic() && c != '*').next());
    match environment {
        Some(name) => (is_display(name) || name == "aligned").then(|| format!("\\end{{{name}}}")),
        None if text.starts_with("$$") => Some("$$".into()),
        None => (text.starts_with("\\[") && before.trim().is_empty()).then(|| "\\]".into()),
    }
}
