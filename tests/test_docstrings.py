"""Every public function, class and method has a complete numpydoc docstring."""

import inspect
import re

import pytest
from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import qdep
import qdep.skfolio
import qdep.sklearn

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (qdep, qdep.skfolio, qdep.sklearn)
    for name in module.__all__
}
FUNCTIONS = [name for name, item in PUBLIC.items() if inspect.isfunction(item)]
CLASSES = [name for name, item in PUBLIC.items() if inspect.isclass(item)]
RESULTS = [name for name in CLASSES if hasattr(PUBLIC[name], "summary")]
METHODS = [
    (name, method)
    for name in CLASSES
    for method, function in inspect.getmembers(PUBLIC[name], inspect.isfunction)
    if not method.startswith("_") and function.__module__.startswith("qdep")
]
# The functions that follow a published method.
WITH_A_SOURCE = [
    *("dcor", "dcov", "dcor_squared", "dcov_squared", "partial_dcor", "gaussian_dcor"),
    *("double_center", "u_center", "xi", "tau_star", "hoeffding_d", "bkr_r", "kendall"),
    *("independence_test", "confidence_interval", "lag_profile", "screen", "pairwise_test"),
]
# A summary starts beside the opening quotes, and Notes take the place of an extended one. It may
# be a noun such as "Pearson's correlation", which numpydoc takes for a verb in the wrong form.
STYLE = {"GL01", "ES01", "SS05"}
NO_SEE_ALSO, NO_EXAMPLES, PARAMETERS_MISSING = "SA01", "EX01", "PR01"


def faults(name, allowed=()):
    return [fault for fault in validate(name)["errors"] if fault[0] not in {*STYLE, *allowed}]


def sections(name):
    return NumpyDocString(inspect.getdoc(PUBLIC[name]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    assert faults(name) == []
    assert sections(name)["Notes"]


@pytest.mark.parametrize("name", CLASSES)
def test_classes(name):
    # A result is returned and never built by hand, so the example is with its function.
    assert faults(name, {PARAMETERS_MISSING, NO_EXAMPLES} if name in RESULTS else ()) == []


@pytest.mark.parametrize(("name", "method"), METHODS)
def test_methods(name, method):
    # As in help(), a method without a docstring has that of the one it overrides.
    owner = next(base for base in PUBLIC[name].__mro__ if getattr(base, method).__doc__)
    assert faults(f"{owner.__module__}.{owner.__name__}.{method}", {NO_SEE_ALSO, NO_EXAMPLES}) == []
    options = [inspect.signature(getattr(one, method)).parameters for one in (PUBLIC[name], owner)]
    assert list(options[0]) == list(options[1])


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_lists_all_its_attributes(name):
    result = PUBLIC[name]
    properties = inspect.getmembers(result, lambda member: isinstance(member, property))
    public = {one for one in [*result.__dataclass_fields__, *dict(properties)] if one[0] != "_"}
    listed = {one for entry in sections(name)["Attributes"] for one in entry.name.split(", ")}
    assert listed == public


@pytest.mark.parametrize("name", WITH_A_SOURCE)
def test_sources_are_cited(name):
    assert sections(f"qdep.{name}")["References"]


@pytest.mark.parametrize("name", PUBLIC)
def test_see_also_names_what_exists_and_no_placeholder_is_left(name):
    for targets, _ in sections(name)["See Also"]:
        for target, _ in targets:
            is_another_package = "." in target and not target.startswith("qdep.")
            beside = f"{name.rpartition('.')[0]}.{target}"
            assert is_another_package or {target, f"qdep.{target}", beside} & set(PUBLIC)
    assert not re.search(r"^ *\{[\w, ]+\}", PUBLIC[name].__doc__, re.MULTILINE)
