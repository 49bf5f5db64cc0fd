from conftest import notebook_of
from nbformat.v4 import new_output

from coursework.publish import export
from coursework.results import RESULTS_MIME


def test_mathematics_becomes_mathml():
    page = export.page(notebook_of(prose="# T\n\n## Part one\n\n$x_i$ and $$\\frac{a}{b}$$"))
    assert "<msub>" in page
    assert "<mfrac>" in page
    assert 'href="#part-one"' in page
    assert 'id="part-one"' in page


def test_titles_code_and_printed_text_stay_text():
    notebook = notebook_of("'<script>'", prose='# Q&A <script> "x"')
    notebook.cells[1].outputs = [new_output("stream", text="<script>")]
    page = export.page(notebook)
    assert "<script>" not in page
    assert "<title>Q&amp;A &lt;script&gt; &#34;x&#34;</title>" in page


def test_a_quick_page_says_so():
    def page(profile):
        notebook = notebook_of("report()")
        results = {"profile": profile, "seconds": 1, "figures": {"accuracy": 0.5}}
        notebook.cells[1].outputs = [new_output("display_data", {RESULTS_MIME: results})]
        return export.page(notebook)

    assert "Quick profile" in page("quick")
    assert "Quick profile" not in page("laptop")
