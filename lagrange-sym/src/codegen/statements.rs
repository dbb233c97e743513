//! One function's straight-line code, in any of the languages. A value that is used once is written where it is used.

use super::functions::Function;
use super::header::Indices;
use super::{Language, Solver};
use lagrange_tape::{Binary, Op, TINY, Ternary, Unary};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Atom,
}

type Text = (String, Binding);

pub struct Body {
    /// A name and its value.
    pub lets: Vec<(String, String)>,
    /// For each array, the entries that are not zero: the index as it is written, its position, and the value.
    pub entries: Vec<Vec<(String, usize, String)>>,
    pub pivot: Option<String>,
    /// Which of `t`, `x`, `u`, `p` and `a` it reads.
    pub reads: Vec<&'static str>,
}

const LONGEST_INLINE: usize = 56;
const SINGLE_TINY: f32 = 1e-13;

fn within((text, own): &Text, binding: Binding) -> String {
    if *own < binding { format!("({text})") } else { text.clone() }
}

impl Solver<'_> {
    pub fn number(&self, value: f64) -> String {
        let (language, single) = (self.target.language, self.target.single);
        let kind = if single { "f32" } else { "f64" };
        match (language, value.is_nan()) {
            _ if value.is_finite() && !single => format!("{value:?}"),
            _ if value.is_finite() => format!(
                "{:?}{}",
                if value == TINY { SINGLE_TINY } else { value as f32 },
                if language == Language::C { "f" } else { "" }
            ),
            (Language::C, nan) => if nan { "NAN" } else { "INFINITY" }.into(),
            (Language::Rust, nan) => format!("{kind}::{}", if nan { "NAN" } else { "INFINITY" }),
            (Language::Python, nan) => if nan { "np.nan" } else { "np.inf" }.into(),
        }
    }

    /// By its name in C.
    pub fn call(&self, function: &str, arguments: &[&str]) -> String {
        let (list, suffix) = (arguments.join(", "), if self.target.single { "f" } else { "" });
        let renamed = |names: &[(&str, &'static str)]| {
            names.iter().find(|name| name.0 == function).map_or(function.to_owned(), |name| name.1.into())
        };
        match self.target.language {
            Language::C => format!("{function}{suffix}({list})"),
            Language::Rust if self.target.no_std => format!("libm::{function}{suffix}({list})"),
            Language::Rust => {
                let name =
                    renamed(&[("fabs", "abs"), ("log", "ln"), ("pow", "powf"), ("fmin", "min"), ("fmax", "max")]);
                format!("{}::{name}({list})", if self.target.single { "f32" } else { "f64" })
            }
            Language::Python => {
                let name = renamed(&[
                    ("fabs", "abs"),
                    ("pow", "power"),
                    ("asin", "arcsin"),
                    ("acos", "arccos"),
                    ("atan", "arctan"),
                    ("asinh", "arcsinh"),
                    ("atan2", "arctan2"),
                ]);
                format!("np.{name}({list})")
            }
        }
    }

    fn expression(&self, op: Op, at: &[Text]) -> Text {
        let [a, b, c] = [0, 1, 2]
            .map(|k| op.operands().nth(k).map_or((String::new(), Binding::Atom), |slot| at[slot as usize].clone()));
        let infix = |a: &Text, sign: &str, b: &Text, own: Binding| {
            let tighter = if own == Binding::Sum { Binding::Product } else { Binding::Atom };
            (format!("{} {sign} {}", within(a, own), within(b, tighter)), own)
        };
        let (negated, product) = (
            |a: &Text| (format!("-{}", within(a, Binding::Atom)), Binding::Product),
            infix(&a, "*", &b, Binding::Product),
        );
        let call = |function: &str, arguments: &[&str]| (self.call(function, arguments), Binding::Atom);
        match op {
            Op::Unary(Unary::Neg, _) => negated(&a),
            Op::Unary(Unary::Abs, _) => call("fabs", &[&a.0]),
            Op::Unary(Unary::Sqrt, _) => call("sqrt", &[&a.0]),
            Op::Unary(Unary::Sin, _) => call("sin", &[&a.0]),
            Op::Unary(Unary::Cos, _) => call("cos", &[&a.0]),
            Op::Unary(Unary::Tan, _) => call("tan", &[&a.0]),
            Op::Unary(Unary::Asin, _) => call("asin", &[&a.0]),
            Op::Unary(Unary::Acos, _) => call("acos", &[&a.0]),
            Op::Unary(Unary::Atan, _) => call("atan", &[&a.0]),
            Op::Unary(Unary::Sinh, _) => call("sinh", &[&a.0]),
            Op::Unary(Unary::Cosh, _) => call("cosh", &[&a.0]),
            Op::Unary(Unary::Tanh, _) => call("tanh", &[&a.0]),
            Op::Unary(Unary::Asinh, _) => call("asinh", &[&a.0]),
            Op::Unary(Unary::Exp, _) => call("exp", &[&a.0]),
            Op::Unary(Unary::Ln, _) => call("log", &[&a.0]),
            Op::Unary(Unary::Floor, _) => call("floor", &[&a.0]),
            Op::Table(table, order, _) => {
                (format!("{}({}, {order})", self.table_name(table.into()), a.0), Binding::Atom)
            }
            Op::Binary(Binary::Add, ..) => infix(&a, "+", &b, Binding::Sum),
            Op::Binary(Binary::Sub, ..) => infix(&a, "-", &b, Binding::Sum),
            Op::Binary(Binary::Mul, ..) => product,
            Op::Binary(Binary::Div, ..) => infix(&a, "/", &b, Binding::Product),
            Op::Binary(Binary::Min, ..) => call("fmin", &[&a.0, &b.0]),
            Op::Binary(Binary::Max, ..) => call("fmax", &[&a.0, &b.0]),
            Op::Binary(Binary::Pow, ..) => call("pow", &[&a.0, &b.0]),
            Op::Binary(Binary::Atan2, ..) => call("atan2", &[&a.0, &b.0]),
            Op::Ternary(Ternary::MulAdd, ..) => infix(&c, "+", &product, Binding::Sum),
            Op::Ternary(Ternary::MulSub, ..) => infix(&product, "-", &c, Binding::Sum),
            Op::Ternary(Ternary::NegMulAdd, ..) => infix(&c, "-", &product, Binding::Sum),
            Op::Ternary(Ternary::NegMulSub, ..) => infix(&negated(&c), "-", &product, Binding::Sum),
            _ => match self.target.language {
                Language::C => (format!("{} > 0 ? {} : {}", a.0, b.0, c.0), Binding::Sum),
                Language::Rust => (format!("if {} > 0.0 {{ {} }} else {{ {} }}", a.0, b.0, c.0), Binding::Sum),
                Language::Python => (format!("np.where({} > 0, {}, {})", a.0, b.0, c.0), Binding::Atom),
            },
        }
    }

    pub fn body(&self, function: &Function, indices: &Indices) -> Body {
        let (layout, ops) = (self.description.layout(), &function.code.ops);
        let ops: Vec<Op> = ops
            .iter()
            .enumerate()
            .map(|(i, &op)| match (op, ops[i.saturating_sub(1)]) {
                (Op::SinCos(a), _) => Op::Unary(Unary::Sin, a),
                (Op::Cosine, Op::SinCos(a)) => Op::Unary(Unary::Cos, a),
                _ => op,
            })
            .collect();
        let mut uses = vec![0; ops.len()];
        ops.iter()
            .flat_map(|op| op.operands())
            .chain(function.code.outputs.iter().copied())
            .for_each(|slot| uses[slot as usize] += 1);
        let (mut texts, mut body) =
            (Vec::<Text>::new(), Body { lets: Vec::new(), entries: Vec::new(), pivot: None, reads: Vec::new() });
        for (i, &op) in ops.iter().enumerate() {
            let mut read = |array: &'static str, index: &str| {
                body.reads.push(array);
                (if index.is_empty() { array.into() } else { format!("{array}[{index}]") }, Binding::Atom)
            };
            let text = match op {
                Op::Number(value) => (self.number(value), if value < 0.0 { Binding::Product } else { Binding::Atom }),
                Op::Fixed(k) => read("p", &indices.parameters[k as usize]),
                Op::Input(k) => match k as usize {
                    k if k < layout.time() => read("x", &indices.state[k]),
                    k if k == layout.time() => read("t", ""),
                    k if k < layout.inputs().end => read("u", &indices.inputs[k - layout.inputs().start]),
                    k if k >= layout.size() => read("a", &(k - layout.size()).to_string()),
                    k => read("a", &indices.state[k - layout.unknowns().start]),
                },
                _ => self.expression(op, &texts),
            };
            let is_leaf = op.operands().next().is_none();
            if is_leaf
                || uses[i] == 1 && text.0.len() <= LONGEST_INLINE && !matches!(op, Op::Ternary(Ternary::Pick, ..))
            {
                texts.push(text);
            } else {
                texts.push((format!("v{}", body.lets.len()), Binding::Atom));
                body.lets.push((texts[i].0.clone(), text.0));
            }
        }
        let mut outputs =
            function.code.outputs.iter().map(|&slot| (ops[slot as usize], texts[slot as usize].0.clone()));
        for array in &function.arrays {
            let index = |k: usize| match array.shape {
                ["NX" | "NQ"] => indices.state[k].clone(),
                ["NY"] => indices.outputs[k].clone(),
                _ => k.to_string(),
            };
            let entries = outputs.by_ref().take(array.size).enumerate().filter(|entry| entry.1.0 != Op::Number(0.0));
            body.entries.push(entries.map(|(k, (_, text))| (index(k), k, text)).collect());
        }
        body.pivot = outputs.next().filter(|_| function.checks_pivot).map(|output| output.1);
        body
    }

    /// The least relative pivot that counts as regular, and how closely constraints must be met.
    pub fn thresholds(&self) -> [String; 2] {
        if self.target.single { [1e-6, 1e-4] } else { [1e-13, 1e-9] }.map(|value| self.number(value))
    }

    /// The row and column of a matrix's entry, by name.
    pub fn cell(&self, shape: &[&str], position: usize, indices: &Indices) -> (String, String) {
        let names = match shape[1] {
            "NU" => &indices.inputs[..],
            "NP" => &indices.parameters[..],
            "NQ" => &indices.state[self.description.layout().coordinates()],
            _ => &indices.state[..],
        };
        let rows = if shape[0] == "NY" { &indices.outputs } else { &indices.state };
        (rows[position / names.len()].clone(), names[position % names.len()].clone())
    }
}
