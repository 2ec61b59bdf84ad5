package dev.coppice.lib.pipeline.expression;

import dev.coppice.lib.error.Limit;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;

/** Parses an expression's text, within limits of length and nesting. */
public final class ExpressionParser {
    static final int MAX_LENGTH = 16_384;

    /** In SQL a backslash is an ordinary character, but the lexer takes one before a quote for an escape. */
    private static final char HIDDEN_BACKSLASH = '\uFDD0';

    /** The parser splits a quoted name at its dots. */
    private static final char HIDDEN_DOT = '\uFDD1';

    private static final Pattern CONVERSION = Pattern.compile("(?is)_utc_timestamp|\\bAT\\b.*\\bZONE\\b");

    private ExpressionParser() {}

    /** The user's own text of a string or a name in the parsed tree. */
    static String original(String parsed) {
        return parsed.replace(HIDDEN_BACKSLASH, '\\').replace(HIDDEN_DOT, '.');
    }

    public static Expression parse(String text) {
        if (text.isBlank()) {
            throw new ExpressionException("the expression is empty. Write one.");
        }
        if (text.length() > MAX_LENGTH) {
            throw new ExpressionException(
                    "the expression is longer than " + MAX_LENGTH + " characters. Derive it in parts.");
        }
        if (text.indexOf(HIDDEN_BACKSLASH) >= 0 || text.indexOf(HIDDEN_DOT) >= 0) {
            throw new ExpressionException(
                    "the expression holds U+FDD0 or U+FDD1, which are not characters. Remove them.");
        }
        String sql = text.replace('\\', HIDDEN_BACKSLASH);
        try {
            List<Token> tokens = tokens(sql);
            checkNesting(tokens);
            CCJSqlParser parser =
                    CCJSqlParserUtil.newParser(hideDotsOfNames(sql, tokens)).withAllowComplexParsing(true);
            Expression expression = parser.Expression();
            Token next = parser.getToken(1);
            if (next.kind != CCJSqlParserConstants.EOF) {
                throw unexpected(next);
            }
            return expression;
        } catch (ParseException e) {
            throw e.currentToken == null || e.currentToken.next == null
                    ? new ExpressionException("the expression is not valid SQL. Check its syntax.")
                    : unexpected(e.currentToken.next);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            // The parser builds values as it goes, and some of its constructors throw.
            throw new ExpressionException("the expression is not valid SQL. Check its syntax.");
        } catch (TokenMgrException e) {
            throw new ExpressionException(
                    "the expression has an open quote, or a character that SQL does not use. Check its quotes.");
        }
    }

    /** The regions that a valid expression may use as time zones: each that it does use, and rarely another. */
    public static List<String> zoneNames(String text) {
        if (!CONVERSION.matcher(text).find()) {
            return List.of();
        }
        return tokens(text.replace('\\', HIDDEN_BACKSLASH)).stream()
                .filter(token -> token.kind == CCJSqlParserConstants.S_CHAR_LITERAL)
                .map(token -> token.image.replace("'", ""))
                .filter(TimeZoneRules::isRegion)
                .toList();
    }

    private static List<Token> tokens(String sql) {
        return Stream.generate(CCJSqlParserUtil.newParser(sql)::getNextToken)
                .takeWhile(token -> token.kind != CCJSqlParserConstants.EOF)
                .toList();
    }

    private static String hideDotsOfNames(String sql, List<Token> tokens) {
        StringBuilder hidden = new StringBuilder(sql);
        for (Token token : tokens) {
            if (token.kind == CCJSqlParserConstants.S_QUOTED_IDENTIFIER) {
                int start = token.absoluteBegin - 1;
                hidden.replace(start, start + token.image.length(), token.image.replace('.', HIDDEN_DOT));
            }
        }
        return hidden.toString();
    }

    private static void checkNesting(List<Token> tokens) {
        int nesting = 0;
        for (Token token : tokens) {
            if (token.image.equals("(") || token.kind == CCJSqlParserConstants.K_CASE) {
                nesting++;
            } else if (token.image.equals(")") || token.kind == CCJSqlParserConstants.K_END) {
                nesting = Math.max(0, nesting - 1);
            } else if (token.image.equals("[")
                    || token.image.equals("{")
                    || token.kind == CCJSqlParserConstants.K_SELECT) {
                throw unexpected(token);
            }
            if (nesting > Limit.EXPRESSION_DEPTH.value()) {
                throw new ExpressionException("the expression is nested more than " + Limit.EXPRESSION_DEPTH.value()
                        + " deep. Derive it in parts, or raise " + Limit.EXPRESSION_DEPTH.variable() + ".");
            }
        }
    }

    private static ExpressionException unexpected(Token token) {
        if (token.kind == CCJSqlParserConstants.EOF) {
            return new ExpressionException("the expression ends too soon. Complete it.");
        }
        String fix = token.image.equals("=")
                ? "Equality is one '=', and a comparison that is used as a value needs parentheses."
                : "Check the syntax; a name that has spaces or is an SQL word needs double quotes,"
                        + " and a comparison that is used as a value needs parentheses.";
        String line = token.beginLine > 1 ? " of line " + token.beginLine : "";
        return new ExpressionException(
                "unexpected '%s' at character %d%s. %s".formatted(original(token.image), token.beginColumn, line, fix));
    }
}
