//! A tape's body as Rust, written once for single numbers and for lanes.
//!
//! rustc cannot take thousands of `let`s in one function, so the code comes in chunks that share a scratch array. Each
//! chunk has a wrapper with AVX2 and FMA enabled for each number type, which the library calls where the machine has them.

use lagrange_tape::{Binary, Code, Op, Ternary, Unary};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeMap;
use std::ops::Range;

const CHUNK: usize = 500;
/// Longer code is left to the interpreter: it would take minutes to compile, and its scratch array would crowd the stack.
const LONGEST: usize = 40_000;
const MOST_SHARED_LANES: usize = 4_000;

fn value(slot: u32) -> Ident {
    format_ident!("lagrange_{slot}", span = Span::mixed_site())
}

fn variant(kind: impl std::fmt::Debug) -> Ident {
    Ident::new(&format!("{kind:?}"), Span::call_site())
}

fn entry(array: TokenStream, index: usize) -> TokenStream {
    quote!(#array[#index])
}

fn is_leaf(op: Op) -> bool {
    matches!(op, Op::Number(_) | Op::Input(_) | Op::Fixed(_))
}

/// An expression for the `Native` of this code.
pub fn emit(code: &Code) -> TokenStream {
    if code.outputs.is_empty() || code.ops.len() > LONGEST || !code.tables.0.is_empty() {
        return quote!(lagrange::Native { scalar: ::core::option::Option::None, lanes: ::core::option::Option::None });
    }
    let mut ranges: Vec<Range<usize>> = Vec::new();
    while let Some(start) = Some(ranges.last().map_or(0, |last| last.end)).filter(|&start| start < code.ops.len()) {
        let end = (start + CHUNK).min(code.ops.len());
        ranges.push(start..end + usize::from(code.ops.get(end) == Some(&Op::Cosine)));
    }
    let mut shared: BTreeMap<u32, usize> = BTreeMap::new();
    for range in &ranges {
        for slot in code.ops[range.clone()]
            .iter()
            .flat_map(|op| op.operands())
            .filter(|&a| (a as usize) < range.start && !is_leaf(code.ops[a as usize]))
        {
            let next = shared.len();
            shared.entry(slot).or_insert(next);
        }
    }
    let size = shared.len();
    let chunks: Vec<Ident> = (0..ranges.len()).map(|k| format_ident!("chunk_{k}")).collect();
    let bodies = ranges.into_iter().map(|range| chunk(code, range, &shared));
    let [scalar, lanes] = [quote!(::core::primitive::f64), quote!(lagrange::Lanes)].map(|number| {
        let wrappers: Vec<Ident> = chunks.iter().map(|chunk| format_ident!("wrapped_{chunk}")).collect();
        quote!({
            #(
                #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
                fn #wrappers(frame: &[#number], fixed: &[#number], out: &mut [#number], shared: &mut [#number; #size]) {
                    #chunks(frame, fixed, out, shared);
                }
            )*
            #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
            fn whole(frame: &[#number], fixed: &[#number], out: &mut [#number]) {
                let mut shared = [lagrange::Real::splat(0.0); #size];
                #(#wrappers(frame, fixed, out, &mut shared);)*
            }
            ::core::option::Option::Some(whole)
        })
    });
    let lanes = if size > MOST_SHARED_LANES { quote!(::core::option::Option::None) } else { lanes };
    quote!({
        #(
            #[inline(always)]
            fn #chunks<T: lagrange::Packed>(frame: &[T], fixed: &[T], out: &mut [T], shared: &mut [T; #size]) {
                #bodies
            }
        )*
        // Unoptimized lanes would be no faster than the interpreter, and slow to compile.
        lagrange::Native { scalar: #scalar, #[cfg(not(debug_assertions))] lanes: #lanes, #[cfg(debug_assertions)] lanes: ::core::option::Option::None }
    })
}

fn chunk(code: &Code, range: Range<usize>, shared: &BTreeMap<u32, usize>) -> TokenStream {
    let read = |slot: u32| match code.ops[slot as usize] {
        Op::Number(number) => {
            let bits = number.to_bits();
            quote!(T::splat(::core::primitive::f64::from_bits(#bits)))
        }
        Op::Input(k) => entry(quote!(frame), k as usize),
        Op::Fixed(k) => entry(quote!(fixed), k as usize),
        _ if (slot as usize) < range.start => entry(quote!(shared), shared[&slot]),
        _ => value(slot).into_token_stream(),
    };
    let reach = |index: fn(Op) -> Option<u32>| {
        code.ops.iter().filter_map(|&op| index(op)).max().map_or(0, |last| last as usize + 1)
    };
    let (inputs, constants) = (
        reach(|op| if let Op::Input(k) = op { Some(k) } else { None }),
        reach(|op| if let Op::Fixed(k) = op { Some(k) } else { None }),
    );
    let count = code.outputs.len();
    // One check of each length stands for all the indexing.
    let mut body = quote!(::core::assert!((frame.len() >= #inputs) & (fixed.len() >= #constants) & (out.len() >= #count)); let _ = &shared;);
    let mut done = range.start;
    for i in range.clone() {
        let name = value(i as u32);
        let [a, b, c] = [0, 1, 2].map(|k| code.ops[i].operands().nth(k).map(read));
        let expression = match code.ops[i] {
            op if i < done || op == Op::Cosine || is_leaf(op) => continue,
            op if op.angle().is_some() => {
                let group: Vec<(usize, u32)> =
                    code.angle_group(i).into_iter().filter(|step| step.0 < range.end).collect();
                let (angles, (sines, cosines)) = (group.iter().map(|step| read(step.1)), trig_patterns(code, &group));
                body.extend(quote!(let ([#(#sines),*], [#(#cosines),*]) = T::sines([#(#angles),*]);));
                done = group[group.len() - 1].0 + 1;
                continue;
            }
            Op::Unary(Unary::Neg, _) => quote!(-#a),
            Op::Binary(Binary::Add, ..) => quote!(#a + #b),
            Op::Binary(Binary::Sub, ..) => quote!(#a - #b),
            Op::Binary(Binary::Mul, ..) => quote!(#a * #b),
            Op::Binary(Binary::Div, ..) => quote!(#a / #b),
            Op::Unary(kind, _) => {
                let kind = variant(kind);
                quote!(#a.unary(lagrange::Unary::#kind))
            }
            Op::Binary(kind, ..) => {
                let kind = variant(kind);
                quote!(#a.binary(lagrange::Binary::#kind, #b))
            }
            Op::Ternary(Ternary::MulAdd, ..) => quote!(#a.fma(#b, #c)),
            Op::Ternary(Ternary::MulSub, ..) => quote!(#a.fma(#b, -#c)),
            Op::Ternary(Ternary::NegMulAdd, ..) => quote!((-#a).fma(#b, #c)),
            Op::Ternary(Ternary::NegMulSub, ..) => quote!((-#a).fma(#b, -#c)),
            _ => quote!(#a.pick(#b, #c)),
        };
        body.extend(quote!(let #name = #expression;));
    }
    let slots = range.start as u32..range.end as u32;
    body.extend(
        shared.range(slots.clone()).map(|(&slot, k)| (read(slot), k)).map(|(value, k)| quote!(shared[#k] = #value;)),
    );
    let outputs = code.outputs.iter().enumerate().filter(|output| slots.contains(output.1));
    body.extend(outputs.map(|(k, &slot)| (k, read(slot))).map(|(k, value)| quote!(out[#k] = #value;)));
    body
}

/// The names for the sines and the cosines of a group of angles, with `_` for those that are not wanted.
fn trig_patterns(code: &Code, group: &[(usize, u32)]) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let pair = |&(i, _): &(usize, u32)| match (code.ops[i], value(i as u32), value(i as u32 + 1)) {
        (Op::SinCos(_), sine, cosine) => (quote!(#sine), quote!(#cosine)),
        (Op::Unary(Unary::Sin, _), sine, _) => (quote!(#sine), quote!(_)),
        (_, cosine, _) => (quote!(_), quote!(#cosine)),
    };
    group.iter().map(pair).unzip()
}
