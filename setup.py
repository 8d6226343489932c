from pathlib import Path
from runpy import run_path

from setuptools import find_packages, setup

HERE = Path(__file__).parent

setup(
    name="q2-quikr",
    version=run_path(str(HERE / "q2_quikr" / "__init__.py"))["__version__"],
    description="QIIME 2 plugin for amplicon composition and source tracking",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="BSD-3-Clause",
    python_requires=">=3.10",
    packages=find_packages(include=["q2_quikr", "q2_quikr.*"]),
    package_data={"": ["*.bib", "*.html", "*.css", "*.js", "*.tsv", "py.typed"]},
    # qiime2 and q2-types are not on PyPI: recipe/ requires them.
    install_requires=[
        "altair>=5.3",
        "biom-format>=2.1.12",
        # numba fails on import beside an older coverage, such as Debian 12's QIIME 2 brings.
        'coverage>=7.2; sys_platform == "linux"',
        "dnaio>=1.2",
        "isal",
        "jinja2",
        "jsonschema>=4.10",
        "natsort>=8",
        "numba>=0.59",
        "numpy>=1.24",
        "pandas>=1.5",
        "scipy>=1.10",
        "tqdm",
        # Version 2 aborts under a cluster's limit on virtual memory.
        "vl-convert-python>=1.6,<2",
        "xopen>=1.9",
        # Older frameworks load plugins with pkg_resources, which cannot find the
        # backports.zstd that xopen 2.1 requires.
        'xopen<2.1; python_version < "3.12"',
    ],
    entry_points={"qiime2.plugins": ["q2-quikr=q2_quikr.plugin_setup:plugin"]},
)
