//! The language's own functions and names, with their spellings. Later stages match on these, never on text.

use crate::limits;
use rustc_hash::FxHashMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Sin,
    Cos,
    Tan,
    Cot,
    Sec,
    Csc,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Coth,
    Sech,
    Csch,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Ln,
    Sqrt,
    Abs,
    Sign,
    Atan2,
    Min,
    Max,
    Deg,
    /// The total time derivative of one argument, or the scalar product of two.
    Dot,
    Ddot,
    Diff,
    Cross,
    Norm,
    Diag,
    RotX,
    RotY,
    RotZ,
    RotAxis,
    RotQuat,
    Transpose,
    AngularVelocity,
    Poisson,
    Det,
    /// An expression with values in the place of some of its variables.
    Subs,
    /// dA/dB along the motion.
    Slope,
    Floor,
    Step,
    Clamp,
    Mod,
    Wrap,
    /// Its first argument is a condition, which is a call of one of those below.
    If,
    Above,
    AtLeast,
    Below,
    AtMost,
    And,
    Or,
    Not,
}

struct Spellings {
    function: Function,
    /// No model can declare these.
    reserved: &'static [&'static str],
    /// These give way to a model that has such a name. The first of both lists together is the one that is printed.
    free: &'static [&'static str],
    /// Without the backslash, where LaTeX has a command for it.
    latex: Option<&'static str>,
}

const fn spelled(
    function: Function,
    reserved: &'static [&'static str],
    free: &'static [&'static str],
    latex: Option<&'static str>,
) -> Spellings {
    Spellings { function, reserved, free, latex }
}

/// In the order of [`Function`].
const FUNCTIONS: &[Spellings] = &[
    spelled(Function::Sin, &["sin"], &["Sin"], Some("sin")),
    spelled(Function::Cos, &["cos"], &["Cos"], Some("cos")),
    spelled(Function::Tan, &["tan"], &["Tan"], Some("tan")),
    spelled(Function::Cot, &["cot"], &["Cot"], Some("cot")),
    spelled(Function::Sec, &["sec"], &["Sec"], Some("sec")),
    spelled(Function::Csc, &["csc"], &["Csc", "cosec"], Some("csc")),
    spelled(Function::Asin, &["asin", "arcsin"], &["ArcSin"], Some("arcsin")),
    spelled(Function::Acos, &["acos", "arccos"], &["ArcCos"], Some("arccos")),
    spelled(Function::Atan, &["atan", "arctan"], &["ArcTan"], Some("arctan")),
    spelled(Function::Sinh, &["sinh"], &["Sinh"], Some("sinh")),
    spelled(Function::Cosh, &["cosh"], &["Cosh"], Some("cosh")),
    spelled(Function::Tanh, &["tanh"], &["Tanh"], Some("tanh")),
    spelled(Function::Coth, &[], &["coth", "Coth"], Some("coth")),
    spelled(Function::Sech, &[], &["sech", "Sech"], None),
    spelled(Function::Csch, &[], &["csch", "cosech", "Csch"], None),
    spelled(Function::Asinh, &[], &["asinh", "arsinh", "arcsinh", "ArcSinh"], None),
    spelled(Function::Acosh, &[], &["acosh", "arcosh", "arccosh", "ArcCosh"], None),
    spelled(Function::Atanh, &[], &["atanh", "artanh", "arctanh", "ArcTanh"], None),
    spelled(Function::Exp, &["exp"], &["Exp"], Some("exp")),
    spelled(Function::Ln, &["ln", "log"], &["Log"], Some("ln")),
    spelled(Function::Sqrt, &["sqrt"], &["Sqrt"], None),
    spelled(Function::Abs, &["abs"], &["Abs"], None),
    spelled(Function::Sign, &["sign"], &["sgn", "signum", "Sign"], None),
    spelled(Function::Atan2, &["atan2", "arctan2"], &[], None),
    spelled(Function::Min, &["min"], &["Min"], Some("min")),
    spelled(Function::Max, &["max"], &["Max"], Some("max")),
    spelled(Function::Deg, &["deg"], &[], None),
    spelled(Function::Dot, &["dot"], &[], None),
    spelled(Function::Ddot, &["ddot"], &[], None),
    spelled(Function::Diff, &["diff"], &[], None),
    spelled(Function::Cross, &["cross"], &["Cross"], None),
    spelled(Function::Norm, &["norm"], &["Norm"], None),
    spelled(Function::Diag, &["diag"], &[], None),
    spelled(Function::RotX, &["rot_x"], &[], None),
    spelled(Function::RotY, &["rot_y"], &[], None),
    spelled(Function::RotZ, &["rot_z"], &[], None),
    spelled(Function::RotAxis, &[], &["rot_axis"], None),
    spelled(Function::RotQuat, &[], &["rot_quat"], None),
    spelled(Function::Transpose, &["transpose"], &["Transpose"], None),
    spelled(Function::AngularVelocity, &["angular_velocity"], &[], None),
    spelled(Function::Poisson, &[], &["poisson", Function::POISSON_BRACES], None),
    spelled(Function::Det, &[], &["det", "Det"], Some("det")),
    spelled(Function::Subs, &[], &["subs"], None),
    spelled(Function::Slope, &[], &["slope"], None),
    spelled(Function::Floor, &[], &["floor"], None),
    spelled(Function::Step, &[], &["step"], None),
    spelled(Function::Clamp, &[], &["clamp"], None),
    spelled(Function::Mod, &[], &["mod"], None),
    spelled(Function::Wrap, &[], &["wrap"], None),
    spelled(Function::If, &[], &["if"], None),
    spelled(Function::Above, &[], &[" > "], Some(" > ")),
    spelled(Function::AtLeast, &[], &[" >= "], Some(" \\ge ")),
    spelled(Function::Below, &[], &[" < "], Some(" < ")),
    spelled(Function::AtMost, &[], &[" <= "], Some(" \\le ")),
    spelled(Function::And, &[], &[" and "], Some(" \\text{ and } ")),
    spelled(Function::Or, &[], &[" or "], Some(" \\text{ or } ")),
    spelled(Function::Not, &[], &["not "], Some("\\text{not } ")),
];

impl Function {
    /// What `\{A, B\}` calls. No model can take this name.
    pub const POISSON_BRACES: &str = "{,}";

    pub fn all() -> impl Iterator<Item = Function> {
        FUNCTIONS.iter().map(|entry| entry.function)
    }

    /// By any of its spellings.
    pub fn named(text: &str) -> Option<Function> {
        static ALL: LazyLock<FxHashMap<&str, Function>> = LazyLock::new(|| {
            Function::all().flat_map(|function| function.spellings().map(move |text| (text, function))).collect()
        });
        ALL.get(text).copied()
    }

    /// By a spelling that no model can declare.
    pub fn reserved(text: &str) -> Option<Function> {
        Function::named(text).filter(|&function| FUNCTIONS[function as usize].reserved.contains(&text))
    }

    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        let entry = &FUNCTIONS[self as usize];
        entry.reserved.iter().chain(entry.free).copied()
    }

    pub fn name(self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    pub fn latex_command(self) -> Option<&'static str> {
        FUNCTIONS[self as usize].latex
    }

    /// Whether it is a function of one number that books write without brackets, and run together with other letters.
    pub fn is_elementary(self) -> bool {
        self as usize <= Function::Sqrt as usize
    }

    /// Whether it makes a condition. Its spellings are then what is printed between its arguments.
    pub fn is_test(self) -> bool {
        self as usize >= Function::Above as usize
    }

    pub fn takes_angle(self) -> bool {
        self as usize <= Function::Csc as usize
    }

    pub fn is_derivative(self) -> bool {
        matches!(self, Function::Dot | Function::Ddot | Function::Diff)
    }

    /// What books mean by its power −1.
    pub fn inverse(self) -> Option<Function> {
        Some(match self {
            Function::Sin => Function::Asin,
            Function::Cos => Function::Acos,
            Function::Tan => Function::Atan,
            Function::Sinh => Function::Asinh,
            Function::Cosh => Function::Acosh,
            Function::Tanh => Function::Atanh,
            _ => return None,
        })
    }

    /// What a call in this spelling means. An arctangent of two arguments takes y first, except in Mathematica.
    pub fn given<T>(self, spelling: &str, mut arguments: Vec<T>) -> (Function, Vec<T>) {
        if self != Function::Atan || arguments.len() != 2 {
            return (self, arguments);
        }
        if Function::reserved(spelling).is_none() {
            arguments.reverse();
        }
        (Function::Atan2, arguments)
    }

    /// How many arguments it takes, and the same in words.
    pub fn arity(self) -> (RangeInclusive<usize>, &'static str) {
        match self {
            Function::Atan2 | Function::Cross | Function::Poisson | Function::Slope => (2..=2, "two arguments"),
            Function::RotAxis => (2..=2, "an axis and an angle"),
            Function::RotQuat => (4..=4, "the four parts w, x, y and z of a quaternion"),
            Function::Mod => (2..=2, "a value and a period"),
            Function::Clamp => (3..=3, "a value, its lower bound and its upper one"),
            Function::If => (3..=3, "a condition, the value where it holds and the value elsewhere"),
            _ if self.is_test() => (1..=usize::MAX, "its operands"),
            Function::Min | Function::Max | Function::Diag => (2..=limits::NESTING, "two or more arguments"),
            Function::Diff => (2..=9, "an expression and what to differentiate it by, as two arguments"),
            Function::Subs => (3..=limits::NESTING, "an expression, and then each variable with its value"),
            Function::Dot => (1..=2, "one argument (a time derivative) or two (a scalar product)"),
            _ => (1..=1, "one argument"),
        }
    }
}

impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// What other programs write as a call, and is none here. Each gives way to a model that has such a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Mathematica's `D[e, t]`, and Maple's `D(x)(t)`.
    D,
    Derivative,
    Rational,
    Equation,
    Subscript,
}

impl Form {
    pub fn named(text: &str) -> Option<Form> {
        Some(match text {
            "D" => Form::D,
            "Derivative" | "Diff" => Form::Derivative,
            "Rational" => Form::Rational,
            "Eq" => Form::Equation,
            "Subscript" => Form::Subscript,
            _ => return None,
        })
    }
}

/// What a measure makes of a whole run. Outside a measure, these are names like any other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Max,
    Min,
    Mean,
    Rms,
    Integral,
    Final,
    Argmax,
    Argmin,
    Count,
}

impl Reduction {
    /// `max` and `min` are read as functions, and are these where they have one argument.
    pub fn named(text: &str) -> Option<Reduction> {
        Some(match text {
            "mean" => Reduction::Mean,
            "rms" => Reduction::Rms,
            "integral" => Reduction::Integral,
            "final" => Reduction::Final,
            "argmax" => Reduction::Argmax,
            "argmin" => Reduction::Argmin,
            "count" => Reduction::Count,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Energy {
    Kinetic,
    Potential,
    Lagrangian,
    Hamiltonian,
}

impl Energy {
    /// Its usual letter.
    pub fn name(self) -> Name {
        match self {
            Energy::Kinetic => Name::T,
            Energy::Potential => Name::V,
            Energy::Lagrangian => Name::L,
            Energy::Hamiltonian => Name::H,
        }
    }
}

/// A name that needs no declaration. An energy keeps the letter that it was written with, as the other may be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Time,
    Pi,
    Euler,
    T,
    V,
    U,
    L,
    /// Books write the Lagrangian in script where `L` is a length.
    ScriptL,
    /// A text's `H` is read as one of the model's names, since only the resolver knows whether it is a parameter.
    H,
    /// The right side of `A = const`.
    Const,
    /// The factor 1 or −1 that `±` puts before a term.
    PlusMinus,
    /// A constant that is being solved for. No text spells it.
    Hole,
    /// The value of a statement that could not be read.
    Unread,
}

impl Name {
    /// What this spells wherever it stands, unless the model declares it.
    pub fn named(text: &str) -> Option<Name> {
        let all = [Name::Time, Name::Pi, Name::Euler, Name::T, Name::V, Name::U, Name::L, Name::ScriptL];
        all.into_iter().find(|name| name.text() == text)
    }

    pub fn text(self) -> &'static str {
        match self {
            Name::Time => "t",
            Name::Pi => "pi",
            Name::Euler => "ℯ",
            Name::T => "T",
            Name::V => "V",
            Name::U => "U",
            Name::L => "L",
            Name::ScriptL => "ℒ",
            Name::H => "H",
            Name::Const => "const",
            Name::PlusMinus => "(±1)",
            Name::Hole | Name::Unread => "?",
        }
    }

    pub fn energy(self) -> Option<Energy> {
        match self {
            Name::T => Some(Energy::Kinetic),
            Name::V | Name::U => Some(Energy::Potential),
            Name::L | Name::ScriptL => Some(Energy::Lagrangian),
            Name::H => Some(Energy::Hamiltonian),
            _ => None,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::Function;

    #[test]
    fn each_spelling_leads_back_to_its_function() {
        for (position, function) in Function::all().enumerate() {
            assert_eq!(function as usize, position);
            assert!(function.spellings().all(|spelling| Function::named(spelling) == Some(function)), "{function}");
        }
    }
}
