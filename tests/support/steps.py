"""The steps at which tests kill or pause a process, named for what is happening.

Only this module knows which function does each, so a rename in the product fails on its import.
"""

import os
import shutil
from pathlib import Path
from zipfile import ZipFile

from pipeline import quality
from pipeline.deliver.sinks import append_file
from pipeline.deliver.sinks.csv_file import Csv
from pipeline.deliver.sinks.dialect import Dialect
from pipeline.deliver.sinks.jsonl_file import JsonLines
from pipeline.deliver.sinks.table import TableSink
from pipeline.deliver.sinks.upsert_file import UpsertFile
from pipeline.net.client import Client
from pipeline.stages import deliver, extraction, fetch
from pipeline.stages.run import locking, verdict
from pipeline.store.crawl import crawls
from pipeline.store.db import dump, retention
from pipeline.store.db.database import Database
from pipeline.store.files.artifacts import Artifacts
from pipeline.store.files.media_folder import MediaFolder
from pipeline.store.files.snapshots import Snapshots
from pipeline.store.ledger import deliveries
from pipeline.store.rows import acceptance, accepted, products, row_sets
from pipeline.tasks.backend import TaskState
from pipeline.upkeep import backup, prune, takeover

# Any command
BUILDING_AN_ARTIFACT = Artifacts.building
RENAMING_A_FILE = Path.replace
SETTING_A_FILES_MODE = os.fchmod
REMOVING_A_FOLDER = shutil.rmtree

# A run
TAKING_A_SPECS_LOCK = locking.take
STORING_A_PAGE = Snapshots.put
INSTALLING_A_DOWNLOAD = MediaFolder.install
RECORDING_A_CRAWL = crawls.end
WRITING_THE_MANIFEST = fetch.write_manifest
EXTRACTING_ROWS = extraction.write_rows
SAVING_PRODUCT_IDS = products.save_ids
PROFILING_ROWS = quality.profile
STORING_ROWS = row_sets.store
ACCEPTING_ROWS = acceptance.apply
CONCLUDING_A_RUN = verdict.conclude
READING_THE_TABLE = accepted.lines
SAVING_A_TASKS_STATE = TaskState._save

# A delivery
REWRITING_A_FILE = UpsertFile.send
APPENDING_TO_A_FILE = append_file.AppendFile.send
APPENDING_A_BLOCK = append_file._drain
WRITING_A_CSV_ROW = Csv.encode
WRITING_A_JSON_ROW = JsonLines.encode
WRITING_PART_OF_A_WORKBOOK = ZipFile.writestr
SENDING_TO_A_TABLE = TableSink.send
FILLING_A_TRANSACTION = TableSink._write
WRITING_A_TABLE_ROW = Dialect.cells
POSTING_A_BATCH = Client.post
RECORDING_A_DELIVERY = deliveries.finish  # not yet committed as it ends
UPDATING_A_SINKS_RECORD = deliveries.update

# Upkeep
BACKING_UP_SNAPSHOTS = backup._add_snapshots
RESTORING_ARTIFACTS = takeover._keep_artifacts
REPLACING_THE_DATABASE = Database.replace_with
CHECKING_A_RESTORED_SINK = deliver.after_restore
EXPORTING_TABLES = dump.tables
CHOOSING_WHAT_TO_PRUNE = prune._old_enough
PRUNING_MANIFESTS = retention.drop_manifests
