-- Rows refer to each other by `number`. An `id` is an identifier from the source files.

CREATE TABLE info (key TEXT PRIMARY KEY, value TEXT NOT NULL);  -- Values are JSON.

CREATE TABLE sources (name TEXT NOT NULL, sha256 TEXT, poems INTEGER NOT NULL);

CREATE TABLE poems (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    year INTEGER,
    verses INTEGER NOT NULL,  -- The count of verses that contain a letter.
    first_verse TEXT NOT NULL,
    duplicate_of INTEGER REFERENCES poems,  -- Its earliest near-duplicate, if that is earlier.
    source TEXT NOT NULL,
    metadata TEXT NOT NULL,  -- A JSON object.
    footnotes TEXT NOT NULL  -- A JSON list.
);

CREATE INDEX poems_by_title ON poems (title COLLATE NOCASE);

-- The verses that contain a letter are numbered first, in corpus order; all other lines follow.
CREATE TABLE lines (
    number INTEGER PRIMARY KEY,
    poem INTEGER NOT NULL REFERENCES poems,
    pos INTEGER NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,  -- The reading text.
    label TEXT NOT NULL,  -- The line's citation in the edition, such as 1.7.
    wording INTEGER REFERENCES wordings,
    marks TEXT NOT NULL  -- Empty, or a JSON list of [start, end, kind, value].
);

-- The styled spans of the footnotes that have any.
CREATE TABLE footnote_marks (
    poem INTEGER NOT NULL REFERENCES poems,
    footnote INTEGER NOT NULL,  -- Its index in the poem's list, from 0.
    marks TEXT NOT NULL,  -- As in `lines`.
    PRIMARY KEY (poem, footnote)
) WITHOUT ROWID;

-- The distinct cleaned verses, by descending frequency. Clusters count from 1, by descending size.
CREATE TABLE wordings (
    number INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    tight INTEGER NOT NULL,
    loose INTEGER NOT NULL
);

-- The input's lemmas and a model's, in alphabetical order. Without either, `forms` is empty too.
CREATE TABLE lemmas (number INTEGER PRIMARY KEY, lemma TEXT NOT NULL UNIQUE);

-- Word forms in lower case and without editorial marks, sorted by lemma.
-- A homograph has a row for each of its lemmas.
CREATE TABLE forms (
    number INTEGER PRIMARY KEY,
    form TEXT NOT NULL,
    lemma INTEGER NOT NULL REFERENCES lemmas,
    confidence REAL NOT NULL  -- The mean over the form's occurrences; 1 for an input's lemma.
);

CREATE INDEX forms_by_form ON forms (form);

CREATE TABLE similar_poems (
    poem INTEGER NOT NULL REFERENCES poems,
    rank INTEGER NOT NULL,
    other INTEGER NOT NULL REFERENCES poems,
    sim_raw INTEGER NOT NULL,  -- Aligned verses. sim_l and sim_r divide it by each verse count.
    sim REAL NOT NULL,
    duplicate INTEGER NOT NULL,
    PRIMARY KEY (poem, rank)
) WITHOUT ROWID;

-- Places, collectors and types. The parent of a place is its region, and that of a type its group.
CREATE TABLE terms (
    number INTEGER PRIMARY KEY,
    facet TEXT NOT NULL,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    parent INTEGER REFERENCES terms,
    description TEXT NOT NULL,
    area INTEGER REFERENCES areas
);

CREATE TABLE poem_terms (
    poem INTEGER NOT NULL REFERENCES poems,
    term INTEGER NOT NULL REFERENCES terms,
    minor INTEGER NOT NULL,
    PRIMARY KEY (poem, term)
) WITHOUT ROWID;

CREATE TABLE suggested_types (
    poem INTEGER NOT NULL REFERENCES poems,
    term INTEGER NOT NULL REFERENCES terms,
    support REAL NOT NULL,
    accuracy REAL,  -- Of suggestions with similar support, measured on the corpus's typed poems.
    PRIMARY KEY (poem, term)
) WITHOUT ROWID;

CREATE TABLE areas (number INTEGER PRIMARY KEY, name TEXT NOT NULL, rings TEXT NOT NULL);

-- Full-text index of each poem's id, title, metadata, prose and footnotes. rowid is its number.
CREATE VIRTUAL TABLE notes USING fts5(
    text, content='', tokenize='unicode61 remove_diacritics 2'
);

-- The arrays that queries load into memory, in NumPy's .npy format.
CREATE TABLE arrays (name TEXT PRIMARY KEY, crc32 INTEGER NOT NULL, data BLOB NOT NULL);
