use crate::{RUNS_OFF, SPRING, cancel_past, example, go_on, model, until};
use lagrange_pictures::{Plot, plot_mode, plot_motion, plot_profile};
use lagrangian::{Axis, System};

/// The points of the first curve, in the SVG's units.
fn curve(svg: &str) -> Vec<[f64; 2]> {
    let line = svg.lines().find(|line| line.starts_with("<polyline") && line.contains("#0072B2")).unwrap();
    let points = line.split("points=\"").nth(1).unwrap().split('"').next().unwrap();
    let point = |text: &str| <[&str; 2]>::from(text.split_once(',').unwrap()).map(|number| number.parse().unwrap());
    points.split_whitespace().map(point).collect()
}

#[test]
fn a_spring_draws_a_cosine() {
    let points = curve(&Plot::new().draw(&model(SPRING), &until(std::f64::consts::PI), go_on).unwrap().svg);
    let [left, top] = points[0];
    let [right, bottom] = points[points.len() - 1];
    assert!(points.len() > 16 && right - left > 1000.0 && bottom - top > 1000.0);
    for [x, y] in points {
        let cosine = (std::f64::consts::PI * (x - left) / (right - left)).cos();
        assert!((top + (bottom - top) * (1.0 - cosine) / 2.0 - y).abs() < 3.0);
    }
}

fn height(svg: &str) -> f64 {
    let heights = || curve(svg).into_iter().map(|point| point[1]);
    heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min)
}

#[test]
fn errors_are_drawn_flat_and_a_small_swing_is_not() {
    let drawn = |text: &str, y: &str| Plot::new().y(y).draw(&model(text), &until(10.0), go_on).unwrap().svg;
    let orbit = "T = (dot(x)^2 + dot(y)^2)/2, V = -1/sqrt(x^2 + y^2), initial { x = 1, dot(y) = 1 }";
    assert_eq!([height(&drawn(orbit, "x*dot(x) + y*dot(y)")), height(&drawn(orbit, "x^2 + y^2"))], [0.0; 2]);
    let far = drawn("T = dot(x)^2/2, V = (x - 10000)^2/2, initial { x = 10000.004 }", "x");
    assert!(height(&far) > 1000.0 && far.contains("10000.002"));
    assert!(height(&drawn(SPRING, "1e-12*x")) > 1000.0);
}

#[test]
fn what_is_not_finite_leaves_a_gap_on_the_whole_axis() {
    let svg = Plot::new().y("sqrt(x)").draw(&model(SPRING), &until(10.0), go_on).unwrap().svg;
    assert!(svg.matches("stroke=\"#0072B2\"").count() == 2 && svg.contains("\n10\n"));
}

#[test]
fn a_portrait_has_both_sides_of_an_impact() {
    let ball = model("T = dot(y)^2/2, V = y, constraint floor: y >= 0, restitution floor = 0.5, initial { y = 1 }");
    let points = curve(&Plot::new().x("y").y("dot(y)").draw(&ball, &until(2.0), go_on).unwrap().svg);
    assert!(points.windows(2).any(|pair| (pair[0][0] - pair[1][0]).abs() <= 1.0 && pair[0][1] - pair[1][1] > 1000.0));
}

#[test]
fn a_string_s_second_mode_is_a_whole_sine() {
    let string = model(
        "coords { w[1...7] }, let w[0] = 0, let w[8] = 0, T = sum(i in 1...7, dot(w[i])^2), V = sum(i in 0...7, (w[i + 1] - w[i])^2)",
    );
    let points = curve(&plot_mode(&string, "w", 2).unwrap().svg);
    let shape = points.iter().map(|point| (point[1] - points[3][1]) / (points[1][1] - points[3][1]));
    assert!(
        points.len() == 7
            && shape.zip(1..).all(|(w, i)| (w - (f64::from(i) * std::f64::consts::FRAC_PI_4).sin()).abs() < 0.01)
    );
    assert!(plot_profile(&string, "w", &until(2.0)).unwrap().svg.contains("t = 1.5"));
    assert!(plot_mode(&string, "w", 8).is_err() && plot_profile(&string, "v", &until(1.0)).is_err());
}

#[cfg(feature = "raster")]
#[test]
fn letters_that_a_png_lacks_are_named() {
    let warning = |text: &str| Plot::new().draw(&model(text), &until(1.0), go_on).unwrap().missing_letters();
    assert!(warning("coords { 角 }, T = dot(角)^2").unwrap().contains('角') && warning("T = dot(θ)^2").is_none());
}

#[test]
fn an_expression_stays_text() {
    let svg = Plot::new().y("x # </text><script>").draw(&model(SPRING), &until(1.0), go_on).unwrap().svg;
    assert!(svg.contains("&lt;script&gt;") && !svg.contains("<script"));
}

#[test]
fn a_kept_motion_makes_the_same_plot_as_its_run() {
    let pendulum = example("double_pendulum");
    let motion = pendulum.simulate().until(2.0).unwrap();
    let drawn = |plot: Plot| plot.draw(&pendulum, &until(2.0), go_on).unwrap().svg;
    assert!(plot_motion(&pendulum, &motion, "t", &[]).unwrap().svg == drawn(Plot::new()));
    let portrait = plot_motion(&pendulum, &motion, "theta1", &["theta1_dot"]).unwrap();
    assert!(portrait.svg == drawn(Plot::new().x("theta1").y("dot(theta1)")));
}

#[test]
fn a_motion_has_the_columns_of_its_table() {
    let hoop = example("hoop");
    let motion = hoop.simulate().until(2.0).unwrap();
    let svg = plot_motion(&hoop, &motion, "t", &["lambda1", "energy"]).unwrap().svg;
    assert!(svg.contains("λ₁, energy"));
    let error = plot_motion(&hoop, &motion, "t", &["thetta"]).unwrap_err();
    assert_eq!(error.message(), "the motion has no column `thetta`; did you mean `theta`?");
    let instant = plot_motion(&hoop, &hoop.simulate().until(0.0).unwrap(), "t", &["theta"]).unwrap();
    assert_eq!(instant.svg.matches("<circle").count(), 1);
}

#[test]
fn a_section_has_a_dot_for_each_run_of_a_periodic_motion() {
    let spring = model(&format!("{SPRING}, event zero: x = 0"));
    let plot = Plot::new().x("abs(dot(x))").y("k").section("zero").vary([Axis::listed("k", [1.0, 2.0, 5.0])]);
    assert_eq!(plot.draw(&spring, &until(10.0), go_on).unwrap().svg.matches("<circle").count(), 3);
    let error = Plot::new().section("zeros").draw(&spring, &until(10.0), go_on).unwrap_err();
    assert_eq!(error.message(), "the model has no event `zeros`; did you mean `zero`?");
}

#[test]
fn what_was_computed_is_drawn() {
    let failed = Plot::new().draw(&model(RUNS_OFF), &until(10.0), go_on).unwrap();
    assert!(!failed.failure.unwrap().is_cancelled() && curve(&failed.svg).len() > 16);

    let cut_short = Plot::new().draw(&model(SPRING), &until(100.0), cancel_past(0.1)).unwrap();
    assert!(cut_short.failure.unwrap().is_cancelled() && curve(&cut_short.svg).len() > 16);

    let map = Plot::new().y("x").vary([Axis::even("k", 1.0, 2.0, 3), Axis::listed("x", [1.0, 2.0, 8.0])]);
    assert!(map.draw(&model(SPRING), &until(1.0), go_on).unwrap().failure.is_none());
    let cancelled = map.cancel_when(|| true).draw(&model(SPRING), &until(1.0), go_on).unwrap();
    assert!(cancelled.failure.unwrap().is_cancelled() && cancelled.svg.contains("<image"));
}
