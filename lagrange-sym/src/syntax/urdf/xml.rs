//! The elements of an XML text, down to a depth below which a robot has nothing. Namespaces need no declaration, as
//! finished files often lack those of Gazebo's tags.

use crate::source::{Diagnostic, Result, Span, refuse};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

const DEEPEST: usize = 5;

#[derive(Default)]
pub struct Element {
    pub name: String,
    /// Of its opening tag.
    pub span: Span,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|own| own.0 == name).map(|own| own.1.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child<'a>(&'a self, name: &'a str) -> Option<&'a Element> {
        self.all(name).next()
    }
}

fn element(tag: &BytesStart, span: Span) -> quick_xml::Result<Element> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        attributes.push((attribute.key.as_ref().into(), quick_xml::escape::unescape(&attribute.value)?.into()));
    }
    Ok(Element { name: tag.name().as_ref().into(), span, attributes, children: Vec::new() })
}

/// The outermost element.
pub fn parse(text: &str, file: u32) -> Result<Element> {
    let (mut reader, mut open, mut depth) = (Reader::from_str(text), vec![Element::default()], 0);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let (start, event) = (reader.buffer_position() as u32, reader.read_event());
        let span = Span { file, start, end: reader.buffer_position() as u32 };
        let malformed = |cause: quick_xml::Error| Diagnostic::at(span, format!("this is not well-formed XML: {cause}"));
        match event.map_err(malformed)? {
            Event::Start(tag) => {
                depth += 1;
                if depth <= DEEPEST {
                    open.push(element(&tag, span).map_err(malformed)?);
                }
            }
            Event::End(_) => {
                depth -= 1;
                if let Some(closed) = open.pop_if(|_| depth < DEEPEST) {
                    open[depth].children.push(closed);
                }
            }
            Event::Eof => break,
            _ => {}
        }
    }
    match open.pop() {
        Some(unclosed) if depth > 0 => {
            refuse!(unclosed.span, "the file ends before this `<{}>` is closed", unclosed.name)
        }
        outside => outside
            .and_then(|outside| outside.children.into_iter().next())
            .ok_or_else(|| Diagnostic::at(Span { file, start: 0, end: 0 }, "this XML has no `<robot>`")),
    }
}
