//! Nothing that is made from a model's equations depends on what was asked for before it.

use lagrange_sym::claims::check;
use lagrange_sym::codegen::{Language, Target, generate};
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::printing::{Detail, Format};
use lagrange_sym::{Equations, Origin, Settings, Sources};
use lagrange_tape::{Quantity, Random, Source};
use std::path::Path;

/// What the examples have little of: kinks, first-order states, rolling, and a mass matrix that is singular.
const MODELS: [&str; 5] = [
    "params { k = 3, c = 0.2 }, T = dot(x)^2 + (dot(y) + x*dot(x))^2, V = k*abs(x - y) + max(y, 0)^2*cos(x)
     force x = -c*sign(dot(x)) - c*abs(dot(y))*dot(y)
     expect along motion: abs(x*y)^2 = (x*y)^2",
    "params { k = 2, R = 3 }, states { i }, T = (2 + cos(x))*dot(x)^2, V = x^2 - k*i*sin(x)
     rate i = 1 - R*i - k*cos(x)*dot(x) + ddot(x)/10",
    "coords { x, y, phi }, params { m = 1, J = 0.1, a = 0.3 }
     T = m/2*(dot(x + a*cos(phi))^2 + dot(y + a*sin(phi))^2) + J/2*dot(phi)^2, V = m*x*y
     constraint dot(x)*sin(phi) = dot(y)*cos(phi)",
    "coords { x, y, s }, T = (dot(x)^2 + dot(y)^2)/2, V = y
     constraint x = cos(s)*(2 + sin(t))
     constraint y = sin(s)",
    "T = (1 + y^2)*dot(x)^2 + dot(y)^2 + dot(x)*dot(y)*sin(x - y), V = cos(x)*cos(y) + x*y
     expect dot(x*y) = dot(x)*y + x*dot(y)
     expect ddot(x) = sin(x - y)*dot(y)^2",
];

#[derive(Clone, Copy, Debug)]
enum Request {
    Tape(Quantity),
    Equations,
    Derivation,
    Verdicts,
    Code(Language),
}

impl Request {
    fn all() -> Vec<Request> {
        let code = [Language::C, Language::Rust, Language::Python].map(Request::Code);
        [&Quantity::ALL.map(Request::Tape)[..], &[Request::Equations, Request::Derivation, Request::Verdicts], &code]
            .concat()
    }

    fn answer(self, compiler: &SharedCompiler) -> String {
        match self {
            Request::Tape(quantity) => format!("{:?}", compiler.tape(quantity)),
            Request::Equations => Source::equations(compiler).concat(),
            Request::Derivation => compiler.worked(Detail::Steps).write(Format::Text),
            Request::Verdicts => format!("{:?}", check(compiler.equations(), None).outcomes),
            Request::Code(language) => {
                let target = Target {
                    language,
                    name: "m".into(),
                    header_file: "m.h".into(),
                    single: false,
                    no_std: false,
                    only: Vec::new(),
                };
                generate(compiler, &target, None).map_or_else(|refusal| refusal.message, |code| code.source)
            }
        }
    }
}

fn assert_independent(name: &str, text: &str, settings: &Settings, random: &mut Random) {
    let mut sources = Sources::default();
    let origin = Origin { name, text, folder: Path::new("../examples/models") };
    let equations = Equations::read(&origin, settings, &mut sources).unwrap();
    let fresh = || SharedCompiler::new(equations.clone(), sources.clone());
    let mut alone: Vec<(Request, String)> =
        Request::all().into_iter().map(|request| (request, request.answer(&fresh()))).collect();
    for _ in 0..3 {
        for last in (1..alone.len()).rev() {
            alone.swap(last, random.between(0.0, last as f64 + 1.0) as usize);
        }
        let compiler = fresh();
        for (k, (request, expected)) in alone.iter().enumerate() {
            let before: Vec<Request> = alone[..k].iter().map(|entry| entry.0).collect();
            assert!(request.answer(&compiler) == *expected, "{request:?} of {name} differs after {before:?}");
        }
    }
}

#[test]
fn the_order_of_requests_changes_nothing_in_the_examples() {
    let mut paths: Vec<_> =
        Path::new("../examples/models").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "lag");
    paths.sort();
    assert!(!paths.is_empty());
    let mut random = Random::new(1);
    for path in paths {
        assert_independent(
            &path.to_string_lossy(),
            &std::fs::read_to_string(&path).unwrap(),
            &Settings::default(),
            &mut random,
        );
    }
}

#[test]
fn nor_with_kinks_states_and_constraints() {
    let mut random = Random::new(2);
    for (k, text) in MODELS.iter().enumerate() {
        assert_independent(&format!("model {k}"), text, &Settings::default(), &mut random);
    }
}

#[test]
fn nor_with_feedback() {
    let text = "params { m = 2, l = 0.5, g = 9.81 }, inputs { u, w }
        T = m*dot(x)^2 + m*l*dot(x)*dot(theta)*cos(theta) + m/2*l^2*dot(theta)^2, V = m*g*l*cos(theta) + w*x^2
        force x = u
        output lean = u*sin(theta) + ddot(x)*cos(theta)";
    let mut settings = Settings::default();
    settings.set.push("u = -20*theta - 3*dot(theta) + abs(x), w = sin(t)*theta".into());
    assert_independent("the cart", text, &settings, &mut Random::new(3));
}
