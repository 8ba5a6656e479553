//! What the lexer knows of each language.

/// A kind of string literal.
pub struct Quote {
    pub open: &'static str,
    pub close: &'static str,
    /// Whether a backslash hides the next character.
    pub escapes: bool,
    pub multiline: bool,
}

const fn line(mark: &'static str) -> Quote {
    Quote {
        open: mark,
        close: mark,
        escapes: true,
        multiline: false,
    }
}

const fn long(mark: &'static str) -> Quote {
    Quote {
        multiline: true,
        ..line(mark)
    }
}

const fn raw(open: &'static str, close: &'static str) -> Quote {
    Quote {
        open,
        close,
        escapes: false,
        multiline: true,
    }
}

/// Syntax that a table of marks cannot describe.
#[derive(Clone, Copy, PartialEq)]
pub enum Quirk {
    /// `#include` and the like.
    Directives,
    /// `@Override`.
    Annotations,
    /// `1'000'000`.
    DigitQuotes,
    /// `R"x(...)x"`.
    CppRawStrings,
    /// Raw strings, lifetimes, attributes and macros.
    Rust,
    /// `/a+/` where a value is expected.
    Patterns,
    /// `'a'`, in a language whose names and types may hold an apostrophe too.
    CharacterLiterals,
    /// `$#` and `${#`, which start no comment.
    DollarVariables,
    NestedComments,
    IgnoresCase,
}

/// One language. Words are separated by white space, and longer marks come first.
pub struct Syntax {
    pub line_comments: &'static [&'static str],
    pub block_comments: &'static [(&'static str, &'static str)],
    pub quotes: &'static [Quote],
    pub quirks: &'static [Quirk],
    pub keywords: &'static str,
    pub types: &'static str,
    pub constants: &'static str,
}

/// The syntax of the language with this ID.
pub fn of(language_id: &str) -> Option<&'static Syntax> {
    Some(match language_id {
        "c" => &C,
        "cpp" => &CPP,
        "rust" => &RUST,
        "java" => &JAVA,
        "kotlin" => &KOTLIN,
        "python3" | "pypy3" => &PYTHON,
        "javascript" => &JAVASCRIPT,
        "go" => &GO,
        "pascal" => &PASCAL,
        "csharp" => &CSHARP,
        "ruby" => &RUBY,
        "haskell" => &HASKELL,
        "ocaml" => &OCAML,
        "d" => &D,
        "php" => &PHP,
        "lua" => &LUA,
        "perl" => &PERL,
        "scala" => &SCALA,
        "fortran" => &FORTRAN,
        "nim" => &NIM,
        "lisp" => &LISP,
        "typescript" => &TYPESCRIPT,
        "bash" => &BASH,
        _ => return None,
    })
}

const C: Syntax = Syntax {
    line_comments: &["//"],
    block_comments: &[("/*", "*/")],
    quotes: &[line("\""), line("'")],
    quirks: &[Quirk::Directives, Quirk::DigitQuotes],
    keywords: "break case const continue default do else enum extern for goto if inline register \
        restrict return sizeof static struct switch typedef union volatile while",
    types: "bool char double float int long short signed unsigned void size_t int8_t int16_t \
        int32_t int64_t uint8_t uint16_t uint32_t uint64_t __int128 FILE",
    constants: "true false NULL EOF",
};

const CPP: Syntax = Syntax {
    quirks: &[Quirk::Directives, Quirk::DigitQuotes, Quirk::CppRawStrings],
    keywords: "alignas alignof and auto break case catch class co_await co_return co_yield \
        concept const const_cast consteval constexpr constinit continue decltype default delete \
        do dynamic_cast else enum explicit extern final for friend goto if inline mutable \
        namespace new noexcept not operator or override private protected public register \
        reinterpret_cast requires return sizeof static static_assert static_cast struct switch \
        template this throw try typedef typename union using virtual volatile while xor",
    types: "bool char double float int long short signed unsigned void size_t int8_t int16_t \
        int32_t int64_t uint8_t uint16_t uint32_t uint64_t __int128 array bitset deque map \
        multiset pair priority_queue queue set stack string tuple unordered_map unordered_set \
        vector",
    constants: "true false nullptr NULL EOF",
    ..C
};

const RUST: Syntax = Syntax {
    quotes: &[long("\""), line("'")],
    quirks: &[Quirk::Rust, Quirk::NestedComments],
    keywords: "as async await break const continue crate dyn else enum extern fn for if impl in \
        let loop match mod move mut pub ref return self static struct super trait type unsafe \
        use where while",
    types: "bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize Box Option \
        Result Self String Vec",
    constants: "true false None Some Ok Err",
    ..C
};

const JAVA: Syntax = Syntax {
    quotes: &[long("\"\"\""), line("\""), line("'")],
    quirks: &[Quirk::Annotations],
    keywords: "abstract assert break case catch class continue default do else enum extends final \
        finally for if implements import instanceof interface native new package private \
        protected public record return sealed static super switch synchronized this throw \
        throws transient try var volatile while yield",
    types: "boolean byte char double float int long short void Integer Long Object String",
    constants: "true false null",
    ..C
};

const KOTLIN: Syntax = Syntax {
    quotes: &[raw("\"\"\"", "\"\"\""), line("\""), line("'")],
    quirks: &[Quirk::Annotations, Quirk::NestedComments],
    keywords: "abstract as break by catch class companion const constructor continue data do else \
        enum finally for fun if import in infix init inline interface internal is lateinit \
        object open operator override package private protected public return sealed super \
        tailrec this throw try typealias val var when while",
    types: "Any Array Boolean Byte Char Double Float Int IntArray List Long LongArray Map Set \
        Short String Unit",
    constants: "true false null",
    ..C
};

const PYTHON: Syntax = Syntax {
    line_comments: &["#"],
    block_comments: &[],
    quotes: &[long("\"\"\""), long("'''"), line("\""), line("'")],
    quirks: &[Quirk::Annotations],
    keywords: "and as assert async await break class continue def del elif else except finally \
        for from global if import in is lambda nonlocal not or pass raise return try while with \
        yield",
    types: "bool bytes complex dict float frozenset int list object set str tuple",
    constants: "True False None",
};

const JAVASCRIPT: Syntax = Syntax {
    quotes: &[long("`"), line("\""), line("'")],
    quirks: &[Quirk::Patterns],
    keywords: "async await break case catch class const continue default delete do else export \
        extends finally for function if import in instanceof let new of return static super \
        switch this throw try typeof var void while yield",
    types: "Array BigInt Boolean Map Math Number Object Set String",
    constants: "true false null undefined NaN Infinity",
    ..C
};

const GO: Syntax = Syntax {
    quotes: &[raw("`", "`"), line("\""), line("'")],
    quirks: &[],
    keywords: "break case chan const continue default defer else fallthrough for func go goto if \
        import interface map package range return select struct switch type var",
    types: "any bool byte error float32 float64 int int8 int16 int32 int64 rune string uint uint8 \
        uint16 uint32 uint64",
    constants: "true false nil iota",
    ..C
};

const PASCAL: Syntax = Syntax {
    line_comments: &["//"],
    block_comments: &[("{", "}"), ("(*", "*)")],
    quotes: &[Quote {
        escapes: false,
        ..line("'")
    }],
    quirks: &[Quirk::IgnoresCase],
    keywords: "and array begin break case class const continue div do downto else end exit file \
        for function goto if implementation in interface label mod not of or packed procedure \
        program record repeat set shl shr then to type unit until uses var while with xor",
    types: "ansistring boolean byte cardinal char double extended int64 integer longint longword \
        qword real shortint single smallint string text word",
    constants: "true false nil",
};

const CSHARP: Syntax = Syntax {
    quotes: &[
        raw("\"\"\"", "\"\"\""),
        raw("@\"", "\""),
        line("\""),
        line("'"),
    ],
    quirks: &[Quirk::Directives],
    keywords: "abstract as async await base break case catch checked class const continue default \
        delegate do else enum event explicit finally fixed for foreach goto if implicit in \
        interface internal is lock namespace new operator out override params private protected \
        public readonly record ref return sealed sizeof static struct switch this throw try \
        typeof unchecked unsafe using var virtual while yield",
    types: "bool byte char decimal double float int long object sbyte short string uint ulong \
        ushort void",
    constants: "true false null",
    ..C
};

const RUBY: Syntax = Syntax {
    line_comments: &["#"],
    block_comments: &[("=begin\n", "\n=end"), ("=begin\r", "\n=end")],
    quotes: &[long("\""), long("'")],
    quirks: &[Quirk::Patterns],
    keywords: "alias and begin break case class def do else elsif end ensure for if in module \
        next not or redo require rescue retry return self super then unless until when while \
        yield",
    types: "Array Float Hash Integer Range Set String Struct",
    constants: "true false nil",
};

const HASKELL: Syntax = Syntax {
    line_comments: &["--"],
    block_comments: &[("{-", "-}")],
    quotes: &[line("\"")],
    quirks: &[Quirk::NestedComments, Quirk::CharacterLiterals],
    keywords: "case class data default deriving do else forall foreign if import in infix infixl \
        infixr instance let module newtype of qualified then type where",
    types: "Bool Char Double Either Float IO Int Integer Maybe String Word",
    constants: "True False Nothing Just Left Right",
};

const OCAML: Syntax = Syntax {
    line_comments: &[],
    block_comments: &[("(*", "*)")],
    quotes: &[long("\"")],
    quirks: &[Quirk::NestedComments, Quirk::CharacterLiterals],
    keywords: "and as assert begin do done downto else end exception for fun function functor if \
        in include lazy let match mod module mutable of open rec sig struct then to try type val \
        when while with",
    types: "array bool bytes char float int list option ref string unit",
    constants: "true false None Some",
};

const D: Syntax = Syntax {
    line_comments: &["//"],
    block_comments: &[("/*", "*/"), ("/+", "+/")],
    quotes: &[raw("`", "`"), long("\""), line("'")],
    quirks: &[Quirk::Annotations],
    keywords: "alias assert auto break case cast catch class const continue default delegate do \
        else enum final finally for foreach foreach_reverse function if immutable import in \
        interface is mixin module new out private public pure ref return scope static struct \
        switch template this throw try typeof union version while with",
    types: "bool byte char dchar double float int long real short size_t string ubyte uint ulong \
        ushort void",
    constants: "true false null",
};

const PHP: Syntax = Syntax {
    line_comments: &["//", "#"],
    block_comments: &[("/*", "*/")],
    quotes: &[long("\""), long("'")],
    quirks: &[Quirk::IgnoresCase],
    keywords: "and as break case catch class const continue default do echo else elseif extends \
        finally fn for foreach function global if implements include list match namespace new or \
        print private protected public require return static switch throw try use while yield",
    types: "array bool float int string void",
    constants: "true false null",
};

const LUA: Syntax = Syntax {
    line_comments: &["--"],
    block_comments: &[("--[[", "]]")],
    quotes: &[raw("[[", "]]"), line("\""), line("'")],
    quirks: &[],
    keywords: "and break do else elseif end for function goto if in local not or repeat return \
        then until while",
    types: "",
    constants: "true false nil",
};

const PERL: Syntax = Syntax {
    line_comments: &["#"],
    block_comments: &[],
    quotes: &[long("\""), long("'")],
    quirks: &[Quirk::Patterns, Quirk::DollarVariables],
    keywords: "and cmp do else elsif eq for foreach ge gt if last le local lt my ne next no not \
        or our package redo require return sub unless until use while",
    types: "",
    constants: "undef STDIN STDOUT STDERR",
};

const SCALA: Syntax = Syntax {
    line_comments: &["//"],
    block_comments: &[("/*", "*/")],
    quotes: &[raw("\"\"\"", "\"\"\""), line("\"")],
    quirks: &[
        Quirk::Annotations,
        Quirk::NestedComments,
        Quirk::CharacterLiterals,
    ],
    keywords: "abstract case catch class def do else enum extends final finally for given if \
        implicit import lazy match new object override package private protected return sealed \
        super then this throw trait try type using val var while with yield",
    types: "Any Array BigInt Boolean Byte Char Double Float Int List Long Map Option Seq Set \
        String Unit Vector",
    constants: "true false null None Some Nil",
};

const FORTRAN: Syntax = Syntax {
    line_comments: &["!"],
    block_comments: &[],
    quotes: &[
        Quote {
            escapes: false,
            ..line("\"")
        },
        Quote {
            escapes: false,
            ..line("'")
        },
    ],
    quirks: &[Quirk::IgnoresCase],
    keywords: "allocatable allocate call case contains cycle deallocate dimension do else end \
        exit function if implicit intent interface module none parameter print program read \
        recursive result return select stop subroutine then type use while write",
    types: "character complex double integer logical precision real",
    constants: "true false",
};

const NIM: Syntax = Syntax {
    line_comments: &["#"],
    block_comments: &[("#[", "]#")],
    quotes: &[raw("\"\"\"", "\"\"\""), line("\"")],
    quirks: &[Quirk::NestedComments, Quirk::CharacterLiterals],
    keywords: "and block break case const continue discard div elif else enum except finally for \
        from func if import in include is iterator let macro mod not notin object of or proc \
        raise ref return shl shr template try tuple type var when while xor yield",
    types: "array bool byte char float int int32 int64 seq set string uint uint64",
    constants: "true false nil",
};

const LISP: Syntax = Syntax {
    line_comments: &[";"],
    block_comments: &[("#|", "|#")],
    quotes: &[long("\"")],
    quirks: &[Quirk::NestedComments, Quirk::IgnoresCase],
    keywords: "and case cond declaim declare defconstant defmacro defparameter defstruct defun \
        defvar do dolist dotimes flet if labels lambda let loop or progn return setf setq unless \
        when",
    types: "fixnum integer list string vector",
    constants: "t nil",
};

const TYPESCRIPT: Syntax = Syntax {
    keywords: "abstract as async await break case catch class const continue declare default \
        delete do else enum export extends finally for from function if implements import in \
        instanceof interface keyof let namespace new of private protected public readonly return \
        static super switch this throw try type typeof var void while yield",
    types: "any bigint boolean never number string unknown Array BigInt Map Math Number Object \
        Set String",
    ..JAVASCRIPT
};

const BASH: Syntax = Syntax {
    line_comments: &["#"],
    block_comments: &[],
    quotes: &[long("\""), raw("'", "'")],
    quirks: &[Quirk::DollarVariables],
    keywords: "break case continue declare do done elif else esac exit fi for function if in \
        local readonly return select then until while",
    types: "",
    constants: "true false",
};
