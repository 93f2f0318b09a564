"""Formats that people know and that are not read, each with a way to one that is."""

_WAYS = {
    ".las": "For a well log, use lasio.read(FILE).df().to_csv('log.csv') in Python.",
    ".gct": "Delete its first two lines, save it as .tsv, and set the samples to be in columns.",
    ".biom": "Use biom convert -i FILE -o table.tsv --to-tsv. Its samples are in columns.",
    ".qza": "Use qiime tools export, and then biom convert --to-tsv.",
    ".loom": "Use scanpy.read_loom(FILE).write_h5ad('cells.h5ad') in Python.",
    ".h5seurat": "Use SeuratDisk::Convert(FILE, dest = 'h5ad') in R.",
    ".qs .qs2 .fst": "Load it in R, and save the data frame with saveRDS.",
    ".sas7bdat .xpt": "Use pandas.read_sas(FILE).to_csv('table.csv') in Python.",
    ".json": "Use pandas.read_json(FILE).to_csv('table.csv') in Python.",
    ".xml": "Use pandas.read_xml(FILE).to_csv('table.csv') in Python.",
    ".pkl .pickle .joblib .pt .pth": "It could run code. Load it yourself, and save CSV or .npy.",
    ".nc .nc4": "Use xarray.open_dataset(FILE).to_dataframe().to_csv('table.csv') in Python.",
    ".hdf5 .hdf": "Load it with h5py or pandas.read_hdf, and save CSV or .npy.",
    ".shp .dbf .gpkg .geojson": "Use ogr2ogr -f CSV table.csv FILE, or export CSV from QGIS.",
    ".db .sqlite .sqlite3 .duckdb .mdb .accdb": "Export one of its tables as CSV.",
    ".vcf .bcf .bed": "Use plink2 --export A, and rename its .raw file to .tsv.",
    ".mzml .mzxml .cel .fastq .bam": "These are raw measurements. Export a table of features.",
    ".spc .jdx .dx .spa": "Export the spectra from their program as one CSV, with one a row.",
    ".wsp .lmd": "Export the events as .fcs from the cytometer's program or FlowJo.",
    ".numbers .jmp .mtw .pzfx .prism .omv .jasp": "Export the table as CSV from its program.",
    ".pdf .doc .docx .html .htm": "Copy its table into a spreadsheet, and save that.",
    ".tar .tgz .7z .rar .bz2 .xz .zst": "Unpack it, and give the files in it, or a zip of them.",
}


def way_to_convert(name: str) -> str | None:
    suffix = "." + name.lower().removesuffix(".gz").rpartition(".")[2]
    return next((way for suffixes, way in _WAYS.items() if suffix in suffixes.split()), None)
