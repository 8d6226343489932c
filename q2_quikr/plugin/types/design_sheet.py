"""DesignSheetFormat: a spreadsheet of a mock community, which imports as a feature table."""

import biom
from q2_types.feature_table import BIOMV210Format
from qiime2.plugin import Plugin, ValidationError, model

from ...io.design_sheet import read_design


class DesignSheetFormat(model.TextFileFormat):
    """CSV or tab-separated text, with a row for each taxon and a column for each sample."""

    def _validate_(self, level: str) -> None:
        try:
            read_design(self.path)
        except UnicodeDecodeError as error:
            raise ValidationError("The design is not UTF-8 text. Save it as CSV UTF-8.") from error
        except ValueError as error:
            raise ValidationError(str(error)) from error


def register(plugin: Plugin) -> None:
    plugin.register_formats(DesignSheetFormat)
    plugin.register_transformer(_as_table)


def _as_table(sheet: DesignSheetFormat) -> BIOMV210Format:
    design = read_design(sheet.path)
    table = BIOMV210Format()
    with table.open() as file:
        biom.Table(design.to_numpy(), design.index, design.columns).to_hdf5(file, "q2-quikr")
    return table
