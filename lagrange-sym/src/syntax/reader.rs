//! Reads a model's text with all that it includes.

use super::ast::{Body, Chain, Expr, Item, Statement};
use super::letters::{joined, with_accents};
use super::lexer;
use super::names::{Names, is_energy};
use super::notation::Notation;
use super::parser::{BeforeBracket, Findings, Parser};
use super::recovery::Faults;
use super::token::{Tok, Token};
use crate::builtin::Name;
use crate::source::{exceed, refuse};
use crate::{Diagnostic, Result, Sources, Span, limits};
use rustc_hash::FxHashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A text to read.
pub struct Origin<'a> {
    /// What messages call it.
    pub name: &'a str,
    pub text: &'a str,
    /// Where its includes are looked for.
    pub folder: &'a Path,
}

/// A whole model, with each `include` replaced by what it names.
#[derive(Clone, Default)]
pub struct Syntax {
    pub statements: Vec<Statement>,
    pub names: Names,
    /// The names that are written as vectors.
    pub vectors: Vec<(String, Span)>,
    pub warnings: Vec<Diagnostic>,
    pub faults: Faults,
}

/// Text from bytes: UTF-8, or what a byte-order mark says.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Reads no more than it takes to know that the limit is passed.
pub fn read_limited(input: impl Read) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    input.take(2 * limits::TEXT as u64 + 4).read_to_end(&mut bytes)?;
    Ok(decode(&bytes))
}

struct Reader<'a> {
    sources: &'a mut Sources,
    names: Names,
    findings: Findings,
    /// Each file's tokens, in the order of reading.
    files: Vec<(u32, Vec<Token>)>,
    /// The files that are being read, by their real paths.
    open: Vec<PathBuf>,
    size: usize,
}

/// Fails only if a text cannot be had. What is wrong within one is among the `faults`, beside the rest of the tree.
pub fn read(origin: &Origin, sources: &mut Sources) -> Result<Syntax> {
    let (names, findings) = (Names::default(), Findings::default());
    let mut reader = Reader { sources, names, findings, files: Vec::new(), open: Vec::new(), size: 0 };
    reader.first_pass(origin, None)?;
    let Reader { sources, mut names, findings, files, .. } = reader;
    if !names.has_coords {
        let undeclared = |name: &String| !names.knows(name) && !names.is_function(name) && !is_energy(name);
        let inferred: Vec<String> = findings.dotted.into_iter().filter(undeclared).collect();
        names.coordinates.extend(inferred);
    }
    let mut findings = Findings::default();
    let draft = pass(&mut files.iter(), sources, &names, true, &mut findings);
    names.collect_dependence(&draft);
    names.in_model = findings.in_model;

    let mut findings = Findings::default();
    let statements = pass(&mut files.iter(), sources, &names, false, &mut findings);
    findings.check_calls(&names, sources);
    findings.check_shapes(sources);
    let mut faults = findings.faults;
    if faults.errors.is_empty() {
        faults.errors.extend(names.dropped_potential(&statements));
    }
    (names.used, names.symbols) = (findings.used, findings.symbols);
    Ok(Syntax { statements, names, vectors: findings.vectors, warnings: findings.warnings, faults })
}

impl Reader<'_> {
    fn first_pass(&mut self, origin: &Origin, path: Option<PathBuf>) -> Result<()> {
        self.size += origin.text.len();
        if self.size > limits::TEXT {
            return Err(Diagnostic::new(format!("the model's text passes the limit of {} bytes", limits::TEXT)));
        }
        let file = self.sources.add(origin.name, origin.text, path);
        let tokens = lexer::tokens(origin.text, file)?;
        self.names.collect_values(&tokens);
        let nothing = Names { values: self.names.values.clone(), ..Names::default() };
        let statements = Parser::new(&tokens, origin.text, &nothing, true, &mut self.findings).statements(Body::Model);
        self.names.collect(&statements);
        self.files.push((file, tokens));
        for statement in &statements {
            if let Item::Include(name) = &statement.item {
                self.include(name, statement.span, origin)?;
            }
        }
        Ok(())
    }

    fn include(&mut self, name: &str, span: Span, from: &Origin) -> Result<()> {
        let path = from.folder.join(name);
        let cannot = |cause: std::io::Error| Diagnostic::at(span, format!("cannot read `{name}`: {cause}"));
        let real = path.canonicalize().map_err(cannot)?;
        if self.open.contains(&real) {
            refuse!(span, "`{name}` includes itself: the includes form a cycle");
        }
        if self.open.len() >= limits::NESTING {
            exceed!(span, "includes are nested past the limit of {}", limits::NESTING);
        }
        if !real.is_file() {
            refuse!(span, "cannot read `{name}`: it is not an ordinary file");
        }
        let text = std::fs::File::open(&real).and_then(read_limited).map_err(cannot)?;
        let shown = Path::new(from.name).with_file_name("").join(name);
        let origin =
            Origin { name: &shown.to_string_lossy(), text: &text, folder: path.parent().unwrap_or(from.folder) };
        self.open.push(real.clone());
        self.first_pass(&origin, Some(real))?;
        self.open.pop();
        Ok(())
    }
}

/// Parses the next file, and those that it includes.
fn pass(
    files: &mut std::slice::Iter<(u32, Vec<Token>)>,
    sources: &Sources,
    names: &Names,
    surveying: bool,
    findings: &mut Findings,
) -> Vec<Statement> {
    let Some((file, tokens)) = files.next() else { return Vec::new() };
    let text = &sources.files[*file as usize].text;
    let mut out = Vec::new();
    for statement in Parser::new(tokens, text, names, surveying, findings).statements(Body::Model) {
        match statement.item {
            Item::Include(_) => out.extend(pass(files, sources, names, surveying, findings)),
            _ => out.push(statement),
        }
    }
    out
}

impl Findings {
    /// A name before a bracket is a factor only if the model has it elsewhere. A claim cannot make `f(x)` a product.
    fn check_calls(&mut self, names: &Names, sources: &Sources) {
        let mut seen = FxHashSet::default();
        let strange = |BeforeBracket { name, lone, .. }: &&BeforeBracket| {
            let elsewhere = if *lone { &self.in_model } else { &self.used };
            !names.knows(name) && !names.moves(name) && !elsewhere.contains(name) && !names.used.contains(name)
        };
        let calls = self.before_bracket.iter().filter(strange).filter(|call| seen.insert(&call.name));
        for BeforeBracket { name, span, .. } in calls.take(limits::ERRORS) {
            // It may stand elsewhere in what could not be read.
            if !self.faults.may_have(sources.text(*span), sources) {
                self.faults.errors.push(names.unknown_function(name, *span));
            }
        }
    }
}

impl Syntax {
    /// Reads a text from outside the model, such as an option's, with the model's names.
    fn outside<T>(
        &self,
        name: &str,
        text: &str,
        sources: &mut Sources,
        parse: fn(&mut Parser) -> Result<T>,
    ) -> Result<T> {
        if text.len() > limits::TEXT {
            return Err(Diagnostic::new(format!("{name} passes the limit of {} bytes", limits::TEXT)));
        }
        let tokens = lexer::tokens(text, sources.add(name, text, None))?;
        // By now the inferred parameters are names of the model too.
        let mut names = self.names.clone();
        names.declared.extend(self.names.used.iter().filter(|name| Name::named(name).is_none()).cloned());
        let mut findings = Findings::default();
        let mut parser = Parser::new(&tokens, text, &names, false, &mut findings);
        let parsed = parse(&mut parser)?;
        if !parser.at(Tok::End) {
            return parser.expected("an operator");
        }
        findings.check_calls(&names, sources);
        Diagnostic::gather(findings.faults.errors).map(|()| parsed)
    }

    /// Reads `a = 1, b = 2`.
    pub fn assignments(&self, name: &str, text: &str, sources: &mut Sources) -> Result<Vec<Chain>> {
        let chain = |statement: Statement| match statement.item {
            Item::Initial(chain) if chain.sides.len() == 2 => Ok(chain),
            _ => refuse!(statement.span, "expected `name = value`"),
        };
        self.outside(name, text, sources, |parser| Ok(parser.statements(Body::Initial)))?
            .into_iter()
            .map(chain)
            .collect()
    }

    pub fn expression(&self, name: &str, text: &str, sources: &mut Sources) -> Result<Expr> {
        self.outside(name, text, sources, |parser| parser.expression())
    }
}

/// `theta1` for `θ₁` or `theta[1]`, and `dot(theta1)` for `θ̇₁`, if the text is a name or its rate.
pub fn ascii_name(text: &str) -> Option<String> {
    let (mut syntax, mut sources) = (Syntax::default(), Sources::default());
    let text = text.replace(['[', ']'], "");
    // As a declared name it is not split into letters.
    let words = lexer::tokens(&text, 0).ok()?.into_iter().flat_map(|token| match token.tok {
        Tok::Word(letters) => vec![joined(&letters), joined(&with_accents(&letters))],
        _ => Vec::new(),
    });
    syntax.names.declared.extend(words.filter(|word| Name::named(word) != Some(Name::Time)));
    let expr = syntax.expression("", &text, &mut sources).ok()?;
    expr.as_name().map(String::from).or_else(|| Some(Notation::Plain.write(&expr)).filter(|_| expr.rate_of().is_some()))
}
