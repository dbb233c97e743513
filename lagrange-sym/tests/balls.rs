//! A ball holds the true value, whatever is done to it.

use lagrange_sym::algebra::{Ball, Bounds, Fun, Number};
use lagrange_tape::Random;

#[rustfmt::skip]
const FUNCTIONS: [Fun; 19] = [
    Fun::Sin, Fun::Cos, Fun::Tan, Fun::Asin, Fun::Acos, Fun::Atan, Fun::Sinh, Fun::Cosh, Fun::Tanh, Fun::Coth,
    Fun::Sech, Fun::Csch, Fun::Asinh, Fun::Acosh, Fun::Atanh, Fun::Exp, Fun::Ln, Fun::Abs, Fun::Sign,
];

fn operations<T: Number>(a: &T, b: &T) -> Vec<T> {
    let binary = [a.plus(b), a.minus(b), a.times(b), a.over(b), a.power(b), a.atan2(b), a.pick(a, b)];
    FUNCTIONS.iter().map(|&fun| a.apply(fun)).chain(binary).collect()
}

fn draw(random: &mut Random) -> f64 {
    let scattered = random.between(-1.0, 1.0) * 10f64.powf(random.between(-3.0, 3.0));
    *random.choose(&[scattered, scattered, scattered, 1.0, -2.0, 0.5, 3.0])
}

#[test]
fn a_ball_holds_what_f64_gives_for_any_value_within_its_operands() {
    let (mut random, mut compared) = (Random::new(1), 0);
    for _ in 0..2_000 {
        let [(a, x), (b, y)] = [0; 2].map(|_| {
            let centre = draw(&mut random);
            let radius = centre.abs() * random.choose(&[0.0, 1e-6, 1e-2, 0.4, 2.0]);
            let ball = Ball::from_f64(centre, 96).plus(&Ball::within(radius.log2(), 96));
            (ball, centre + radius * random.between(-1.0, 1.0))
        });
        for (k, (ball, value)) in operations(&a, &b).into_iter().zip(operations(&x, &y)).enumerate() {
            assert!(!ball.is_undefined() || !value.is_finite(), "operation {k} of {x}, {y} is {value}");
            if ball.is_bounded() && value.abs() < 1e300 {
                let allowed = ball.error_scale().exp2() + 1e-12 * value.abs() + 1e-300;
                assert!(
                    (ball.to_f64() - value).abs() <= allowed,
                    "operation {k} of {x}, {y}: {value} is not in {ball:?}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 30_000);
}

#[test]
fn what_is_exact_stays_so_and_what_cancels_is_not_taken_for_a_value() {
    let number = |value: f64| Ball::from_f64(value, 192);
    assert!(Ball::pi(192).times(&number(1.5)).apply(Fun::Cos).is_zero());
    assert!(number(1.0).over(&number(3.0)).times(&number(3.0)).minus(&number(1.0)).is_zero());
    let [even, odd] = [Fun::Cosh, Fun::Sinh].map(|fun| number(3000.0).apply(fun).power(&number(2.0)));
    assert!(even.minus(&odd).minus(&number(1.0)).may_be_zero());
    assert!(!even.minus(&odd).apply(Fun::Sign).is_bounded());
}
