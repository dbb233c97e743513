//! Reads a model's text with all that it includes.

use super::ast::{Chain, Expr, Item, Statement};
use super::lexer;
use super::names::{Names, is_energy};
use super::notation::Notation;
use super::parser::{BeforeBracket, Findings, Parser};
use super::statement::Body;
use super::token::{Tok, Token, joined};
use crate::builtin::Name;
use crate::source::{exceed, refuse};
use crate::{Diagnostic, Result, Sources, Span, limits};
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
    names.in_model = findings.in_model;
    let mut findings = Findings::default();
    let statements = second_pass(&mut files.iter(), sources, &names, &mut findings)?;
    check_calls(&findings, &names)?;
    names.used = findings.used;
    findings.warnings.extend(statements.iter().filter_map(|statement| two_shapes(statement, sources)));
    Ok(Syntax { statements, names, vectors: findings.vectors, warnings: findings.warnings })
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
        let statements =
            Parser::new(&tokens, origin.text, &nothing, true, &mut self.findings)?.statements(Body::Model)?;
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

fn second_pass(
    files: &mut std::slice::Iter<(u32, Vec<Token>)>,
    sources: &Sources,
    names: &Names,
    findings: &mut Findings,
) -> Result<Vec<Statement>> {
    let Some((file, tokens)) = files.next() else { return Ok(Vec::new()) };
    let text = &sources.files[*file as usize].text;
    let mut out = Vec::new();
    for statement in Parser::new(tokens, text, names, false, findings)?.statements(Body::Model)? {
        match statement.item {
            Item::Include(_) => out.extend(second_pass(files, sources, names, findings)?),
            _ => out.push(statement),
        }
    }
    Ok(out)
}

/// A name before a bracket is a factor only if the model has it elsewhere. A claim cannot make `f(x)` a product.
fn check_calls(findings: &Findings, names: &Names) -> Result<()> {
    let strange = |BeforeBracket { name, lone, .. }: &&BeforeBracket| {
        let elsewhere = if *lone { &findings.in_model } else { &findings.used };
        !names.knows(name) && !elsewhere.contains(name) && !names.used.contains(name)
    };
    findings
        .before_bracket
        .iter()
        .find(strange)
        .map_or(Ok(()), |call| Err(names.unknown_function(&call.name, call.span)))
}

/// Warns where an energy has two shapes of one Greek letter, which some books use for two things.
fn two_shapes(statement: &Statement, sources: &Sources) -> Option<Diagnostic> {
    let text = Some(sources.text(statement.span)).filter(|_| matches!(statement.item, Item::Energy(..)))?;
    let shapes = [("\\phi", "\\varphi"), ("\\theta", "\\vartheta"), ("φ", "ϕ"), ("θ", "ϑ")];
    let (one, other) = shapes.into_iter().find(|(one, other)| text.contains(one) && text.contains(other))?;
    Some(Diagnostic::at(statement.span, format!("`{one}` and `{other}` are one name; if they differ, rename one")))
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
        let mut parser = Parser::new(&tokens, text, &names, false, &mut findings)?;
        let parsed = parse(&mut parser)?;
        if !parser.at(Tok::End) {
            return parser.expected("an operator");
        }
        check_calls(&findings, &names).map(|()| parsed)
    }

    /// Reads `a = 1, b = 2`.
    pub fn assignments(&self, name: &str, text: &str, sources: &mut Sources) -> Result<Vec<Chain>> {
        let chain = |statement: Statement| match statement.item {
            Item::Initial(chain) if chain.sides.len() == 2 => Ok(chain),
            _ => refuse!(statement.span, "expected `name = value`"),
        };
        self.outside(name, text, sources, |parser| parser.statements(Body::Initial))?.into_iter().map(chain).collect()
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
    let words = lexer::tokens(&text, 0)
        .ok()?
        .into_iter()
        .filter_map(|token| if let Tok::Word(letters) = token.tok { Some(joined(&letters)) } else { None });
    syntax.names.declared.extend(words.filter(|word| Name::named(word) != Some(Name::Time)));
    let expr = syntax.expression("", &text, &mut sources).ok()?;
    expr.as_name().map(String::from).or_else(|| Some(Notation::Plain.write(&expr)).filter(|_| expr.rate_of().is_some()))
}
