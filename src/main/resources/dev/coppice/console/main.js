// The console's pages, by the first part of their address.

import { comparePage } from "./compare/page.js";
import { datasetsPage } from "./datasets/list.js";
import { datasetPage } from "./datasets/page.js";
import { homePage } from "./home/page.js";
import { jobsPage } from "./jobs/list.js";
import { jobPage } from "./jobs/page.js";
import { changesPage } from "./lineage/changes.js";
import { lineagePage } from "./lineage/page.js";
import { logPage } from "./logs/page.js";
import { modelsPage } from "./models/list.js";
import { modelPage } from "./models/page.js";
import { pipelinesPage } from "./pipelines/list.js";
import { pipelinePage } from "./pipelines/page.js";
import { poolPage } from "./pool/page.js";
import { preparePage } from "./prepare/page.js";
import { againPage } from "./requests/again.js";
import { newJob } from "./requests/job-form.js";
import { retentionPage } from "./retention/page.js";
import { schedulesPage } from "./schedules/list.js";
import { schedulePage } from "./schedules/page.js";
import { scorePage } from "./score/page.js";
import { trainPage } from "./train/page.js";
import { startRouter } from "./ui/router.js";

startRouter({
  datasets: ({ name, tab, signal }) => (name ? datasetPage(name, tab, signal) : datasetsPage(signal)),
  prepare: ({ name, signal }) => preparePage(newJob("prepare", name), signal),
  pipelines: ({ name, tab, signal }) => (name ? pipelinePage(name, tab, signal) : pipelinesPage(signal)),
  train: ({ name, signal }) => trainPage(newJob("train", name), signal),
  jobs: ({ name, tab, signal }) => (name ? (tab === "again" ? againPage : jobPage)(name, signal) : jobsPage(signal)),
  models: ({ name, tab, signal }) => (name ? modelPage(name, tab, signal) : modelsPage(signal)),
  compare: comparePage,
  score: scorePage,
  pool: ({ signal }) => poolPage(signal),
  home: ({ signal }) => homePage(signal),
  schedules: ({ name, signal }) => (name ? schedulePage(name, signal) : schedulesPage(signal)),
  logs: ({ name, tab, signal }) => (name ? logPage(name, tab, signal) : modelsPage(signal)),
  lineage: lineagePage,
  changes: ({ signal }) => changesPage(signal),
  retention: ({ signal }) => retentionPage(signal),
});
