// The console's pages, by the first part of their address.

import { datasetsPage } from "./datasets/list.js";
import { datasetPage } from "./datasets/page.js";
import { jobsPage } from "./jobs/list.js";
import { jobPage } from "./jobs/page.js";
import { modelsPage } from "./models/list.js";
import { modelPage } from "./models/page.js";
import { poolPage } from "./pool/page.js";
import { trainPage } from "./train/page.js";
import { startRouter } from "./ui/router.js";

startRouter({
  datasets: ({ name, tab, signal }) => (name ? datasetPage(name, tab, signal) : datasetsPage(signal)),
  train: ({ name, signal }) => trainPage(name, signal),
  jobs: ({ name, signal }) => (name ? jobPage(name, signal) : jobsPage(signal)),
  models: ({ name, tab, signal }) => (name ? modelPage(name, tab, signal) : modelsPage(signal)),
  pool: ({ signal }) => poolPage(signal),
});
