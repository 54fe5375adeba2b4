"""Puts a file's statements together into a rule set, and sees that each is in its place."""

from dss.rules.comments import Comments, Place
from dss.rules.mistakes import Mistake
from dss.rules.model import Rule, RuleSet, RuleTest, Statement
from dss.rules.sketch import infer_inputs, infer_target
from dss.rules.spelling import read_prose
from dss.rules.syntax import FrameSyntax, InputSyntax, RuleSyntax, StatementSyntax, TargetSyntax, TestSyntax, Token
from dss.rules.typecheck import Checker


class Assembly:
    """Rules are checked as they arrive. A sketch's wait until the end, since all of them decide its types."""

    def __init__(self, comments: Comments, source: str | None) -> None:
        self._comments = comments
        self._source = source
        self._title: str | None = None
        self._header = Place()
        self._end: Place | None = None
        self._inputs: list[tuple[InputSyntax, Place]] = []
        self._target: tuple[TargetSyntax, Place] | None = None
        self._waiting: list[tuple[RuleSyntax | TestSyntax, Place]] = []
        self._checker: Checker | None = None
        self._rules: list[Rule] = []
        self._tests: list[RuleTest] = []
        self._else_line: int | None = None
        self._reached = 0

    def add(self, syntax: StatementSyntax, end: int, following: int) -> None:
        keyword = syntax.keyword
        place = self._comments.place(keyword.start, end, following)
        if not self._reached and keyword.type != "RULESET":
            self._header = _split_heading(place)
        if isinstance(syntax, RuleSyntax | TestSyntax):
            self._add_to_body(syntax, place)
        elif isinstance(syntax, FrameSyntax):
            self._add_frame(syntax, place)
        elif self._checker or self._waiting:
            raise _misplaced(keyword, f"{keyword.type} comes after a rule or a test", "Move it above them.")
        elif isinstance(syntax, InputSyntax):
            self._inputs.append((syntax, place))
        elif self._target:
            message = f"there is already a DECIDE on line {self._target[1]['line']}"
            raise _misplaced(keyword, message, "A file decides one thing: give each a file of its own.")
        else:
            self._target = (syntax, place)
        self._reached = end

    def finish(self) -> RuleSet:
        """Raises the type errors, if there are any, as one group."""
        if self._title is None:
            checker = self._check_sketch()
            end, footer = self._comments.above(), Place()
        elif self._end is None:
            hint = "If nothing is lost, add END as its last line."
            raise Mistake(self._reached, "missing-end", "the file has no END, so it may have been cut off", hint)
        else:
            checker = self._checker or self._start_checking(self._reached - len("END"))
            end, footer = self._end, self._comments.above()
        if checker.mistakes:
            raise ExceptionGroup("type errors", checker.mistakes)
        return RuleSet(
            self._title,
            tuple(checker.inputs.values()),
            checker.target,
            tuple(self._rules),
            tuple(self._tests),
            self._header.pop("comments", ()),
            self._source,
            Statement(**self._header),
            Statement(**end),
            Statement(**footer),
        )

    def _add_frame(self, syntax: FrameSyntax, place: Place) -> None:
        if syntax.title is not None:
            if self._reached:
                raise _misplaced(syntax.keyword, "RULESET must come first, and only once", "Move or remove this one.")
            self._title = read_prose(syntax.title.text, syntax.title.start)
            self._header = place
        elif self._title is None:
            hint = 'Begin the file with RULESET "a title", or remove END: a rule needs none of its own.'
            raise _misplaced(syntax.keyword, "the file has an END but no RULESET, so its top may be lost", hint)
        else:
            self._end = place

    def _add_to_body(self, syntax: RuleSyntax | TestSyntax, place: Place) -> None:
        if isinstance(syntax, RuleSyntax) and self._else_line:
            message = f"no case can reach this rule, since the ELSE on line {self._else_line} takes all that are left"
            raise _misplaced(syntax.keyword, message, "A file has one ELSE, below its last rule: move it there.")
        if syntax.keyword.type == "ELSE":
            self._else_line = place["line"]
        if self._title is None:
            self._waiting.append((syntax, place))
        else:
            self._check(self._checker or self._start_checking(syntax.keyword.start), syntax, place)

    def _start_checking(self, offset: int) -> Checker:
        if self._target is None:
            hint = 'Add it above the rules, as in DECIDE offer: {"approve", "decline"}.'
            raise Mistake(offset, "missing-decide", "no DECIDE has said what the rules decide", hint)
        self._checker = Checker(self._inputs, self._target)
        return self._checker

    def _check(self, checker: Checker, syntax: RuleSyntax | TestSyntax, place: Place) -> None:
        if isinstance(syntax, RuleSyntax):
            self._rules.append(checker.rule(syntax, place, len(self._rules) + 1))
        else:
            self._tests.append(checker.test(syntax, place))

    def _check_sketch(self) -> Checker:
        rules = [syntax for syntax, _ in self._waiting if isinstance(syntax, RuleSyntax)]
        if not rules:
            hint = 'Write one, such as IF age < 18 THEN offer = "decline".'
            raise Mistake(0, "no-rules", "the file has no rules", hint)
        inputs = self._inputs or [(syntax, Place()) for syntax in infer_inputs(rules)]
        checker = Checker(inputs, self._target or (infer_target(rules), Place()))
        for syntax, place in self._waiting:
            self._check(checker, syntax, place)
        return checker


def _misplaced(keyword: Token, message: str, hint: str) -> Mistake:
    return Mistake(keyword.start, "misplaced", message, hint)


def _split_heading(first: Place) -> Place:
    """Takes from a sketch's first statement the comments that an empty line sets apart: they are about the file."""
    if not (gaps := first.get("gaps")):
        return Place()
    count = gaps[-1] + 1
    heading = Place(comments=first["comments"][:count], gaps=gaps[:-1])
    first["comments"], first["gaps"] = first["comments"][count:], ()
    return heading
