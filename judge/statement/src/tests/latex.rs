//! LaTeX to Markdown, and on to a page.

use super::*;

fn assert_converts(cases: &[(&str, &str)]) {
    for (latex, expected) in cases {
        let document = read("tex", latex);
        assert_eq!(
            (document.source.trim_end(), findings(&document).as_str()),
            (*expected, ""),
            "{latex}"
        );
    }
}

#[test]
fn common_commands() {
    assert_converts(&[
        (
            "\\section*{Input} % note\n  \\emph{a} $x_1 \\le 5\\%$",
            "## Input\n\n*a* $x_1 \\le 5\\%$",
        ),
        (r"``\texttt{a\_b--c}'' 5\%---x", "“`a_b--c`” 5%—x"),
        (
            r"\begin{enumerate}\item a\begin{itemize}\item b\end{itemize}\item c\end{enumerate}",
            "1. a\n   - b\n2. c",
        ),
        (
            r"\begin{tabular}{|l|l|}\hline a & b\\ 1 & 2\\\hline\end{tabular}",
            "| a | b |\n|---|---|\n| 1 | 2 |",
        ),
        (
            r"\begin{problem}{T}{in}{out}{1 s}{2 MB}x\InputFile y\end{problem}",
            "x\n\n## Input\n\ny",
        ),
        ("\\begin{verbatim}\n a_%\n\\end{verbatim}", "```\n a_%\n```"),
        (
            "{\\bf a\n\nb} c\\\\d \\verb|%{|",
            "**a**\n\n**b** c\\\nd `%{`",
        ),
        (r#"\"o \'{\i} \v{c}\c c \aa{} \H o"#, "ö í čç å ő"),
        (
            r"\href{http://a.org/%20}{\emph{b}}",
            "[*b*](http://a.org/%20)",
        ),
        (
            r"\illustration{0.3}{img/a b}{By me}",
            "![](<img/a b.png>)\n\nBy me",
        ),
        (r"\iffalse a \ifx b \fi \else c\fi", "c"),
    ]);
}

#[test]
fn macros_expand_in_text_and_in_formulas() {
    assert_converts(&[
        (
            r"\newcommand{\m}{1000} \m{} and $x \le \m$",
            r"1000 and $x \le 1000$",
        ),
        (
            r"\newcommand\p[2][a]{(#1,#2)}\p{b} $\p[c]{d}$",
            "(a,b) $(c,d)$",
        ),
        (r"\def\p(#1,#2){#2#1}\p(a,b)", "ba"),
        (
            r"\def\a{1}\let\b\a\renewcommand{\a}{2}\providecommand{\a}{3}\a\b",
            "21",
        ),
        (r"\def\f#1{\le#1}$\f x$", r"$\le x$"),
        (
            r"\newenvironment{n}[1]{#1\begin{quote}}{\end{quote}}\begin{n}{a}b\end{n}c",
            "a\n\n> b\n\nc",
        ),
        (
            r"\DeclareMathOperator{\mex}{mex}$\mex S$",
            r"$\operatorname{mex} S$",
        ),
        (r"\input{limits}$\maxn$", "$100$"),
        (
            r"\def\m{200000}\num{\m} $\num{2e9}$",
            r"${200\,000}$ ${2\times10^{9}}$",
        ),
        (r"\SI{5}{\kilo\metre\per\hour}", r"${5\,\mathrm{km/h}}$"),
    ]);
}

#[test]
fn references_name_their_figures_tables_and_equations() {
    let latex = r"\ref{b} \ref{t} \eqref{e}
        \begin{figure}\caption{A}\end{figure}\begin{figure}[h]\caption{B}\label{b}\end{figure}
        \begin{table}\caption{T\label{t}}\end{table}\begin{equation}x\label{e}\end{equation}";
    let expected = "2 1 (1)\n\n*Figure 1: A*\n\n*Figure 2: B*\n\n*Table 1: T*\n\n$$x\\qquad(1)$$";
    assert_converts(&[(latex, expected)]);
}

#[test]
fn cells_span_columns_and_rows() {
    let latex = r"\begin{tabular}{ccc}\multirow{2}{*}{a} & \multicolumn{2}{c|}{b \$} \\ \cline{2-3} & $|s|$ & d\end{tabular}";
    let document = read("tex", latex);
    let page = page(&document);
    assert!(
        page.contains(
            r#"<td rowspan="2">a</td><td colspan="2">b $</td></tr><tr><td><math display="inline">"#
        ),
        "{page}"
    );
    assert_eq!(
        document.text(),
        "| a | b $   |   |\n|---|-------|---|\n|   | $|s|$ | d |"
    );
    assert!(document.latex().contains(r"a & \multicolumn{2}{|l|}{b \$}"));
}

#[test]
fn text_survives_being_stored_as_markdown() {
    for (latex, expected) in [
        (
            r"1. a*b*c [x](y) <b> \&lt; \$a\$",
            "1. a*b*c [x](y) &lt;b&gt; &amp;lt; $a$",
        ),
        (
            r"a\textbf{(b)}c \emph{\textbf{d}}",
            "a<strong>(b)</strong>c <em><strong>d</strong></em>",
        ),
        (r"- 10\textsuperscript{9}", "- 10<sup>9</sup>"),
        (
            r"\texttt{\textbackslash n\textasciitilde}",
            r"<code>\n~</code>",
        ),
    ] {
        assert_eq!(page(&read("tex", latex)), format!("<p>{expected}</p>"));
    }
}
