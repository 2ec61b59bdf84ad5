/** The parts of openapi/openapi.yaml that every page uses. */
declare namespace Api {
  type Caller = { name: string; displayName?: string; role: Role };
  type SignInProvider = {
    authorizationEndpoint: string;
    endSessionEndpoint?: string;
    clientId: string;
    scopes: string;
  };

  interface Refusal {
    status: number;
    code: string;
    detail: string;
    pointer?: string;
    parameter?: string;
    step?: number;
    line?: number;
    character?: number;
  }

  /** An entry of each list of named things. */
  interface Listed {
    datasets: Dataset & { origin: string };
    models: ModelSummary & { updatedAt: string };
    pipelines: { name: string; version: number; createdAt: string };
    schedules: { name: string };
  }
}
