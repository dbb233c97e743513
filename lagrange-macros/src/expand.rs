//! The two forms of the macro.

use crate::native;
use crate::text::Text;
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::{Equations, Origin, Settings, Sources, claims};
use lagrange_tape::Quantity;
use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Token, Visibility};

/// `pub struct Name;` with its attributes.
struct Header {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
}

struct Field {
    name: Ident,
    default: Option<f64>,
    /// Whether its default is a formula of the others.
    follows: bool,
}

struct System {
    fields: Vec<Field>,
    /// An expression for the shared program.
    program: TokenStream,
    /// A claim that is not confirmed.
    problem: Option<syn::Error>,
}

fn split_header(input: ParseStream) -> syn::Result<(Option<Header>, TokenStream)> {
    let ahead = input.fork();
    let is_item =
        ahead.call(Attribute::parse_outer).is_ok() && ahead.parse::<Visibility>().is_ok() && ahead.peek(Token![struct]);
    if !is_item {
        return Ok((None, input.parse()?));
    }
    let (attributes, visibility, _) =
        (input.call(Attribute::parse_outer)?, input.parse()?, input.parse::<Token![struct]>()?);
    let (name, _) = (input.parse()?, input.parse::<Token![;]>()?);
    Ok((Some(Header { attributes, visibility, name }), input.parse()?))
}

/// The first token is the path of the crate `lagrangian`, which its user may have renamed.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let home = tokens.next().into_token_stream();
    match split_header.parse2(tokens.collect()) {
        Err(error) => error.into_compile_error(),
        Ok((None, body)) => {
            read(&home, body).and_then(|system| expression(&home, system)).unwrap_or_else(as_expression)
        }
        Ok((Some(header), body)) => {
            item(&home, &header, read(&home, body.clone()).unwrap_or_else(|error| stub(body, error)))
        }
    }
}

/// Several errors are one expression only in a block. One alone may also stand where an item does.
fn as_expression(errors: syn::Error) -> TokenStream {
    let (several, errors) = ((&errors).into_iter().count() > 1, errors.into_compile_error());
    if several { quote!({ #errors }) } else { errors }
}

fn extent(span: proc_macro2::Span) -> std::ops::Range<(usize, usize)> {
    let [start, end] = [span.unwrap().start(), span.unwrap().end()].map(|point| (point.line(), point.column()));
    start..end
}

/// A parameter's name as the user spelled it, where Rust allows that.
fn identifier(written: &str, ascii: &str, span: proc_macro2::Span) -> Ident {
    let index = &ascii[ascii.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    let spelled =
        if written.ends_with(|c: char| c.is_ascii_digit()) { written.into() } else { format!("{written}{index}") };
    let candidates = [format!("r#{spelled}"), format!("r#{ascii}"), format!("{ascii}_")];
    let is_valid = |name: &&String| {
        name.chars().all(|c| c == '#' || c == '_' || c.is_ascii_digit() || c.is_alphabetic())
            && !["r#self", "r#Self", "r#super", "r#crate"].contains(&name.as_str())
    };
    let name = candidates.iter().find(is_valid).unwrap_or(&candidates[2]);
    let mut ident = syn::parse_str::<Ident>(name.trim_start_matches("r#"))
        .or_else(|_| syn::parse_str(name))
        .unwrap_or_else(|_| Ident::new("unnamed", span));
    ident.set_span(span);
    ident
}

fn read(home: &TokenStream, body: TokenStream) -> syn::Result<System> {
    let (text, mut sources) = (Text::new(body, extent)?, Sources::default());
    let folder = std::path::PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let origin = Origin { name: "lagrangian!", text: &text.text, folder: &folder };
    let equations =
        Equations::read(&origin, &Settings::default(), &mut sources).map_err(|error| text.errors(&error, &sources))?;
    let model = &equations.mechanism;
    let problem = claims::check(&equations, None)
        .first_problem(model)
        .map(|(span, message)| text.error(Some(span), &message, &sources));
    let field = |parameter: &lagrange_sym::mechanism::Parameter| Field {
        name: identifier(sources.text(parameter.span), &parameter.name, text.token(parameter.span)),
        default: Some(model.given_value(parameter)).filter(|value| !value.is_nan()),
        follows: parameter.formula.is_some(),
    };
    let fields = model.parameters().iter().map(field).collect();
    let included: Vec<String> =
        sources.files.iter().filter_map(|file| Some(file.path.as_ref()?.to_str()?.to_owned())).collect();
    let compiled = SharedCompiler::new(equations, sources).compiled();
    let natives =
        [Quantity::Accelerations, Quantity::Projection].map(|quantity| native::emit(&compiled.tape(quantity).body));
    let bytes = Literal::byte_string(&compiled.to_bytes());
    let program = quote!({
        use #home::__private as lagrange;
        // Cargo rebuilds when an included file changes.
        #(const _: &[u8] = ::core::include_bytes!(#included);)*
        static PROGRAM: ::std::sync::OnceLock<::std::sync::Arc<lagrange::Program>> = ::std::sync::OnceLock::new();
        PROGRAM.get_or_init(|| lagrange::Program::new(lagrange::Compiled::from_bytes(#bytes), [#(#natives),*], false))
    });
    Ok(System { fields, program, problem })
}

/// A system to stand beside an error, with the fields that the `params` block seems to name, so that the error is the only one.
fn stub(body: TokenStream, error: syn::Error) -> System {
    let (tokens, mut fields): (Vec<TokenTree>, Vec<Field>) = (body.into_iter().collect(), Vec::new());
    for pair in tokens.windows(2) {
        let [TokenTree::Ident(keyword), TokenTree::Group(block)] = pair else { continue };
        let items: Vec<TokenTree> = block.stream().into_iter().filter(|_| keyword == "params").collect();
        for item in
            items.split(|token| matches!(token, TokenTree::Punct(punct) if matches!(punct.as_char(), ',' | ';')))
        {
            if let Some(TokenTree::Ident(name)) = item.first() {
                let name = identifier(name.to_string().trim_start_matches("r#"), "unnamed", name.span());
                fields.extend((!fields.iter().any(|field| field.name == name)).then_some(Field {
                    name,
                    default: Some(0.0),
                    follows: false,
                }));
            }
        }
    }
    System { fields, program: quote!({ (|| -> &'static _ { ::core::unreachable!() })() }), problem: Some(error) }
}

fn number(value: f64) -> TokenStream {
    let bits = value.to_bits();
    quote!(::core::primitive::f64::from_bits(#bits))
}

fn expression(home: &TokenStream, System { fields, program, problem }: System) -> syn::Result<TokenStream> {
    let value = |Field { name, default, follows }: &Field| {
        default.or(follows.then_some(f64::NAN)).map_or_else(|| quote_spanned!(name.span()=> #name), number)
    };
    let values = fields.iter().map(value);
    problem.map_or_else(|| Ok(quote!(#home::Instance::new(#program, &[#(#values),*]))), Err)
}

fn item(
    home: &TokenStream,
    Header { attributes, visibility, name }: &Header,
    System { fields, program, problem }: System,
) -> TokenStream {
    let names: Vec<&Ident> = fields.iter().map(|field| &field.name).collect();
    let docs = fields.iter().map(|field| match field.default {
        Some(default) => format!("A parameter of the model, by default {default}."),
        None if field.follows => "A parameter of the model. Without a value, it follows the others.".into(),
        None => "A parameter of the model.".into(),
    });
    let real = quote!(::core::primitive::f64);
    let types =
        fields.iter().map(|field| if field.follows { quote!(::core::option::Option<#real>) } else { real.clone() });
    let values =
        fields.iter().map(
            |Field { name, follows, .. }| {
                if *follows { quote!(self.#name.unwrap_or(#real::NAN)) } else { quote!(self.#name) }
            },
        );
    let default_of = |field: &Field| {
        if field.follows { Some(quote!(::core::option::Option::None)) } else { field.default.map(number) }
    };
    let equations: String = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("derive"))
        .map(|derive| derive.to_token_stream().to_string())
        .collect();
    let lacks = |word: &str| !equations.split(|c: char| !c.is_alphanumeric()).any(|other| other == word);
    let derives = ["Clone", "Copy", "Debug", "PartialEq"]
        .into_iter()
        .filter(|word| lacks(word))
        .map(|word| Ident::new(word, proc_macro2::Span::call_site()));
    let conditions: Vec<&Attribute> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    let defaults = fields.iter().map(default_of).collect::<Option<Vec<_>>>().filter(|_| lacks("Default"));
    let default = defaults.map(|values| {
        quote! {
            #(#conditions)*
            #[automatically_derived]
            impl ::core::default::Default for #name {
                fn default() -> Self {
                    Self { #(#names: #values),* }
                }
            }
        }
    });
    let body = if names.is_empty() { quote!(;) } else { quote!({ #(#[doc = #docs] pub #names: #types,)* }) };
    let problem = problem.map(syn::Error::into_compile_error);
    quote! {
        #problem
        #(#attributes)*
        #[derive(#(#derives),*)]
        #[allow(non_snake_case)]
        #visibility struct #name #body
        #default
        #(#conditions)*
        impl #home::__private::Sealed for #name {}
        #(#conditions)*
        impl #home::System for #name {
            fn instance(&self) -> #home::Instance {
                #home::Instance::new(#program, &[#(#values),*])
            }
        }
    }
}
