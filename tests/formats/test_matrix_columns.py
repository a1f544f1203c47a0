import pytest

import prsolve


@pytest.mark.parametrize(
    "text",
    [
        "c,,a,b\n4,a,0,1.5\n3,b,1.5,0\n0,c,4,3\n",
        "c,b,a,town\n4,1.5,0,a\n3,0,1.5,b\n0,3,4,c\n",
        "c,b,a,\n4,1.5,0,a\n3,0,1.5,b\n0,3,4,c\n",
        "town,C,A,B\na,4,0,1.5\nb,3,1.5,0\nc,0,4,3\n",
    ],
)
def test_a_named_matrix_may_have_its_columns_in_any_order_and_case(text, write):
    result = prsolve.solve(write("towns.csv", text), problem="kmedian", k=1)
    assert (result.input.format, result.objective, result.solution.centers) == ("matrix", 4.5, ["b"])
