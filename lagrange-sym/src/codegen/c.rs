//! C99 that is also C++.

use super::Solver;
use super::functions::Function;
use super::header::{Indices, sizes};
use super::start::Attempt;

fn signature(solver: &Solver, function: &Function, real: &str) -> String {
    let further = if function.argument.is_some() { format!("const {real} *a, ") } else { String::new() };
    let arrays: Vec<String> = function.arrays.iter().map(|array| format!("{real} *{}", array.name)).collect();
    let arguments =
        format!("({real} t, const {real} *x, {further}const {real} *u, const {real} *p, {})", arrays.join(", "));
    format!("{}int {}_{}{arguments}", if function.public { "" } else { "static " }, solver.target.name, function.name)
}

fn definition(solver: &Solver, function: &Function, indices: &Indices, real: &str, upper: &str) -> String {
    let (body, name) = (solver.body(function, indices), &solver.target.name);
    let mut lines: Vec<String> = Vec::new();
    for (array, defaults) in
        [("u", "inputs"), ("p", "params")].into_iter().filter(|array| body.reads.contains(&array.0))
    {
        let values = if array == "p" { &solver.defaults } else { &solver.description.input_defaults };
        lines.push(match values.iter().any(|value| value.is_nan()) {
            true => format!("if (!{array}) return 1;"),
            false => format!("if (!{array}) {array} = {name}_default_{defaults};"),
        });
    }
    let arguments = ["t", "x", "u", "p", "a"].into_iter().take(if function.argument.is_some() { 5 } else { 4 });
    let unused = arguments
        .filter(|argument| !body.reads.contains(argument))
        .chain(function.arrays.iter().filter(|array| array.size == 0).map(|array| array.name));
    lines.extend(
        Some(unused.map(|argument| format!("(void){argument};")).collect::<Vec<_>>().join(" "))
            .filter(|line| !line.is_empty()),
    );
    lines.extend(body.lets.iter().map(|(name, value)| format!("const {real} {name} = {value};")));
    let mut checks: Vec<String> =
        body.pivot.iter().map(|pivot| format!("!({pivot} > {})", solver.thresholds()[0])).collect();
    for (array, entries) in function.arrays.iter().zip(&body.entries).filter(|array| array.0.size > 0) {
        let length = Some(array.shape.iter().map(|size| format!("{upper}_{size}")).collect::<Vec<_>>().join(" * "))
            .filter(|length| !length.is_empty())
            .unwrap_or("1".into());
        let mut own: Vec<String> = (entries.len() < array.size)
            .then(|| format!("for (int i = 0; i < {length}; i++) {}[i] = 0;", array.name))
            .into_iter()
            .collect();
        for (index, position, value) in entries {
            let cell = (array.shape.len() == 2).then(|| solver.cell(array.shape, *position, indices));
            own.push(format!(
                "{}[{}] = {value};",
                array.name,
                cell.map_or(index.clone(), |(row, column)| format!("{row} * {upper}_{} + {column}", array.shape[1]))
            ));
        }
        let check = format!("not_finite({}, {length})", array.name);
        if array.optional {
            own = [format!("if ({}) {{", array.name)]
                .into_iter()
                .chain(own.iter().map(|line| format!("    {line}")))
                .chain(["}".into()])
                .collect();
        }
        checks.push(if array.optional { format!("({} && {check})", array.name) } else { check });
        lines.extend(own);
    }
    lines.push(format!("return {};", if checks.is_empty() { "0".into() } else { checks.join(" || ") }));
    let comment = if function.public { String::new() } else { format!("/* {} */\n", function.summary) };
    format!("{comment}{}\n{{\n    {}\n}}\n", signature(solver, function, real), lines.join("\n    "))
}

/// The source and the header.
pub fn files(solver: &Solver) -> (String, Option<String>) {
    let (name, description) = (&solver.target.name, &solver.description);
    let (upper, real) = (name.to_uppercase(), if solver.target.single { "float" } else { "double" });
    let indices = Indices::new(description, &format!("{upper}_"));
    // Nothing may end the comment, open one within it, or form a trigraph.
    let comment = |line: &String| {
        format!(" * {}", line.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ? ").replace("??", "? "))
            .trim_end()
            .to_owned()
    };
    let list = |values: &[f64]| {
        if values.is_empty() {
            "0".into()
        } else {
            // Not every compiler takes NAN for a constant.
            values
                .iter()
                .map(|&value| solver.number(if value.is_nan() { 0.0 } else { value }))
                .collect::<Vec<_>>()
                .join(", ")
        }
    };
    let enumeration = |(what, names): (&str, &[String])| {
        format!("/* Indices into {what}. */\nenum {{\n    {}\n}};\n", names.join(",\n    "))
    };
    let public = solver.functions.iter().filter(|function| function.public);
    let mut values = vec![
        ("name", name.clone()),
        ("NAME", upper.clone()),
        ("real", real.into()),
        ("header", solver.target.header_file.clone()),
        ("preface", solver.preface.iter().map(comment).collect::<Vec<_>>().join("\n")),
        (
            "sizes",
            sizes(description)
                .map(|(size, count, what)| format!("#define {upper}_{size} {count} /* {what} */"))
                .join("\n"),
        ),
        ("indices", indices.lists().map(enumeration).collect::<Vec<_>>().join("\n")),
        (
            "declarations",
            public
                .map(|function| format!("/* {} */\n{};\n", function.summary, signature(solver, function, real)))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        (
            "definitions",
            solver
                .functions
                .iter()
                .map(|function| definition(solver, function, &indices, real, &upper))
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        ("tables", solver.tables()),
        ("params", list(&solver.defaults)),
        ("inputs", list(&description.input_defaults)),
        ("start_time", solver.number(description.start_time)),
        ("met", solver.thresholds()[1].clone()),
        ("h", solver.number(0.001)),
    ];
    let choice = |Attempt { function, stage, searches, .. }: &Attempt, _| {
        format!("    {{{stage}, {name}_{function}, {function}_moves, {searches}}},")
    };
    let moving = |Attempt { function, moving, .. }: &Attempt| {
        let entries: String = moving.iter().map(|&entry| format!("{}, ", indices.state[entry])).collect();
        format!("static const int {function}_moves[] = {{{entries}-1}};\n")
    };
    let (abs, epsilon) = if solver.target.single { ("fabsf", "FLT_EPSILON") } else { ("fabs", "DBL_EPSILON") };
    let lacking = [&solver.defaults, &description.input_defaults]
        .map(|values| u8::from(values.iter().any(|value| value.is_nan())));
    let (bits, exponent) =
        if solver.target.single { ("uint32_t", "0x7f800000u") } else { ("uint64_t", "0x7ff0000000000000u") };
    values.extend([("lacks_params", lacking[0].to_string()), ("lacks_inputs", lacking[1].to_string())]);
    values.extend([("bits", bits.into()), ("exponent", exponent.into()), ("far", solver.number(1e30))]);
    values.extend(solver.advance_values());
    values.extend(solver.start_values(&indices, choice));
    values.push(("moving", solver.plan.attempts.iter().map(moving).collect()));
    values.extend([("abs", abs.into()), ("epsilon", epsilon.into())]);
    values.push(("start", solver.fill(include_str!("templates/start.c.in"), &values)));
    (
        solver.fill(include_str!("templates/solver.c.in"), &values),
        Some(solver.fill(include_str!("templates/solver.h.in"), &values)),
    )
}
