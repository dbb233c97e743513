//! Numbers, names and tables as the results show them to people.

/// Rounded to this many significant digits, without trailing zeros, and with an exponent only where that is shorter.
pub fn short(value: f64, digits: usize) -> String {
    lagrange_tape::short(value, digits)
}

/// A name as a textbook prints it: `θ₁` for `theta1`, and `dθ₁/dt` for `theta1_dot`. Anything else stays as it is.
pub fn symbol(name: &str) -> String {
    symbol_by(name, "t")
}

/// The same for a column of a model with this [`independent`](crate::System::independent) variable, which `t` stands for.
pub fn symbol_by(name: &str, independent: &str) -> String {
    let moving = name.strip_suffix("_dot").or_else(|| name.strip_prefix("dot(")?.strip_suffix(')'));
    match moving.filter(|inner| inner.chars().all(char::is_alphanumeric)) {
        Some(inner) => format!("d{}/d{}", letters(inner), letters(independent)),
        None if name == "t" => letters(independent),
        None if name == "t_" => "t".into(),
        None => letters(name),
    }
}

fn letters(name: &str) -> String {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if lagrange_sym::syntax::greek::after_delta(stem).is_some() {
        return format!("Δ{}", letters(&name["Delta".len()..]));
    }
    if stem.is_empty() || !stem.chars().all(char::is_alphabetic) {
        return name.into();
    }
    let lowered = name[stem.len()..].chars().filter_map(|digit| char::from_u32(digit as u32 - '0' as u32 + '₀' as u32));
    lagrange_sym::syntax::greek::letter(stem).map_or(stem.to_owned(), String::from) + &lowered.collect::<String>()
}

/// Rows of cells in aligned columns: numbers to the right, but for those of the first column.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let cells = |j: usize| rows.iter().filter_map(move |row| row.get(j));
    let widths: Vec<usize> =
        (0..columns).map(|j| cells(j).map(|cell| cell.chars().count()).max().unwrap_or(0)).collect();
    let numeric: Vec<bool> = (0..columns)
        .map(|j| j > 0 && cells(j).skip(1).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok()))
        .collect();
    let cell = |(j, cell): (usize, &String)| {
        if numeric[j] { format!("{cell:>0$}", widths[j]) } else { format!("{cell:<0$}", widths[j]) }
    };
    rows.iter()
        .map(|row| format!("{}\n", row.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end()))
        .collect()
}

/// The end of a message about an unknown name: ``; did you mean `theta`?``, or nothing where no known one is close.
pub fn suggestion(name: &str, known: &[String]) -> String {
    lagrange_sym::suggestion(name, known)
}
