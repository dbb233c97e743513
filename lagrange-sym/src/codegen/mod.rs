//! Solvers as files of C, Rust or Python.
//!
//! `functions`, `start` and `sharp` say what each function computes, from the same nodes as the tapes. `statements` writes one as
//! straight-line code in any of the languages, `header` writes what a reader needs first, `tables` the splines, and `c`, `rust` and `python`
//! put them into their templates.

mod c;
mod functions;
mod header;
mod python;
mod rust;
mod sharp;
mod start;
mod statements;
mod tables;

use crate::compiling::SharedCompiler;
use crate::{Diagnostic, Result};
use functions::Function;
use header::Indices;
use lagrange_tape::{Description, Op};
use start::{Attempt, Plan};

/// A language that a solver can be generated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// C99 that is also valid C++: a source file and a header.
    C,
    /// A module over arrays.
    Rust,
    /// A module on NumPy.
    Python,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub language: Language,
    /// The prefix of C's names, and the module's name in the usage example.
    pub name: String,
    /// What C's header is called.
    pub header_file: String,
    pub single: bool,
    pub no_std: bool,
}

/// What the numerics found at the model's start. Generated code keeps to this mode.
pub struct Start {
    pub state: Vec<f64>,
    /// For each row: 1 if it is active, 0 if it is free, and −1 if it is redundant.
    pub masks: Vec<f64>,
    pub needs_pivoting: bool,
}

/// A generated solver.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The text of the `.c`, `.rs` or `.py` file.
    pub source: String,
    /// For C, the text of the header.
    pub header: Option<String>,
    /// What the solver leaves out, such as events. Its opening comment says the same.
    pub warnings: Vec<String>,
}

/// All that a language's template is filled from.
struct Solver<'a> {
    target: &'a Target,
    description: Description,
    defaults: Vec<f64>,
    functions: Vec<Function>,
    plan: Plan,
    /// The start for the default parameters, or zeros.
    likely: Vec<f64>,
    limits: sharp::Limits,
    /// The lines of the opening comment, before the usage example.
    preface: Vec<String>,
}

impl Solver<'_> {
    fn has(&self, function: &str) -> bool {
        self.functions.iter().any(|other| other.name == function)
    }

    /// What the templates of the start need in any language. `row` writes a choice, given the entries that it moves.
    fn start_values(&self, indices: &Indices, row: impl Fn(&Attempt, String) -> String) -> Vec<(&'static str, String)> {
        let moving = |attempt: &Attempt| {
            attempt.moving.iter().map(|&entry| &*indices.state[entry]).collect::<Vec<_>>().join(", ")
        };
        let Plan { attempts, arguments, conditions } = &self.plan;
        vec![
            ("choices", attempts.iter().map(|attempt| row(attempt, moving(attempt))).collect::<Vec<_>>().join("\n")),
            ("stages", attempts.last().map_or(0, |last| last.stage + 1).to_string()),
            ("arguments", arguments.to_string()),
            ("conditions", conditions.to_string()),
            ("likely", self.likely.iter().map(|&value| self.number(value)).collect::<Vec<_>>().join(", ")),
        ]
    }

    /// The template with each `{{key}}` filled in. A line that starts with `?name ` is kept only if that function exists,
    /// and one with `!name ` only if it does not.
    fn fill(&self, template: &str, values: &[(&str, String)]) -> String {
        let kept = template.lines().filter_map(|line| match line.strip_prefix(['?', '!']) {
            Some(rest) => {
                let (function, text) = rest.split_once(' ').unwrap_or((rest, ""));
                (self.has(function) == line.starts_with('?')).then_some(text)
            }
            None => Some(line),
        });
        let mut out = String::new();
        // One pass, so that nothing in a value is taken for a key.
        for (k, piece) in (kept.collect::<Vec<_>>().join("\n") + "\n").split("{{").enumerate() {
            let (key, rest) = piece.split_once("}}").filter(|_| k > 0).unwrap_or(("", piece));
            out += values.iter().find(|value| value.0 == key).map_or("", |value| &value.1);
            out += rest;
        }
        out
    }
}

pub fn generate(compiler: &SharedCompiler, target: &Target, start: Option<&Start>) -> Result<Generated> {
    let description = compiler.description();
    if let Some(function) = description.functions.first() {
        return Err(Diagnostic::new(format!("`{function}` is an arbitrary function, so no code can be generated")));
    }
    if let Some(obstacle) = description.momenta.obstacle() {
        return Err(Diagnostic::new(format!("{obstacle}, so no code can be generated")));
    }
    if let Some(friction) = compiler.equations().mechanism.frictions.first() {
        let message = "generated code cannot follow `friction` as it sticks and slips; for a body that keeps sliding, write a `force` such as `-mu*lambda1*sign(dot(x))`";
        return Err(Diagnostic::at(friction.span, message));
    }
    let is_word = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if !is_word(&target.name) {
        return Err(Diagnostic::new(format!(
            "the name `{}` must be ASCII letters, digits and `_`, and start with a letter",
            target.name.escape_debug()
        )));
    }
    if target.language == Language::C && target.header_file.contains(|c: char| c.is_control() || "\"\\?".contains(c)) {
        return Err(Diagnostic::new("C cannot include a header of this name"));
    }
    if target.single && target.language == Language::Python || target.no_std && target.language != Language::Rust {
        return Err(Diagnostic::new("single precision is for C and Rust, and `no_std` for Rust"));
    }
    let mechanism = &compiler.equations().mechanism;
    let defaults: Vec<f64> =
        mechanism.parameters().iter().map(|parameter| mechanism.value(parameter).unwrap_or(f64::NAN)).collect();
    let (functions, plan, limits) = functions::all(&mut compiler.solved().working_copy(), start, target)?;
    let numbers = functions
        .iter()
        .flat_map(|function| &function.code.ops)
        .filter_map(|op| if let Op::Number(value) = op { Some(*value) } else { None });
    let knots = description.tables.0.iter().flat_map(|table| table.knots.iter().copied());
    let unfit = |value: &f64| {
        target.single && value.is_normal() && *value != lagrange_tape::TINY && !(*value as f32).is_normal()
    };
    if let Some(value) = numbers.chain(defaults.iter().copied()).chain(knots).find(unfit) {
        return Err(Diagnostic::new(format!("the number {value:e} does not fit single precision")));
    }
    let warnings = header::omissions(&description, &defaults, start);
    let preface = header::preface(compiler, &description, &defaults, &warnings);
    let found = |entry: usize| start.map(|start| start.state[entry]).filter(|value| !unfit(value)).unwrap_or(0.0);
    let likely = description.layout().state().map(found).collect();
    let solver = Solver { target, description, defaults, functions, plan, likely, limits, preface };
    let (source, header) = match target.language {
        Language::C => c::files(&solver),
        Language::Rust => (rust::file(&solver), None),
        Language::Python => (python::file(&solver), None),
    };
    Ok(Generated { source, header, warnings })
}
