import type { XStatic as Static } from 'typebox/schema';
import type { KubeObject } from '../../api/object.ts';
import type * as schemas from '../../api/schemas/openslo.ts';

export type Slo = KubeObject & Static<typeof schemas.sloSchema>;
export type Datasource = KubeObject & Static<typeof schemas.datasourceSchema>;

export type SloSpec = NonNullable<Slo['spec']>;
export type SliSpec = NonNullable<Static<typeof schemas.sliSchema>['spec']>;
export type PolicySpec = NonNullable<Static<typeof schemas.alertPolicySchema>['spec']>;
export type ConditionSpec = NonNullable<Static<typeof schemas.alertConditionSchema>['spec']>;
export type TargetSpec = NonNullable<Static<typeof schemas.alertTargetSchema>['spec']>;

export type RulerStatus = NonNullable<NonNullable<Slo['status']>['ruler']>;
/** Where a Datasource is, and as which tenant it is used. `status.ruler.placed` lists those that hold an SLO's rules. */
export type DatasourceEndpoint = NonNullable<RulerStatus['placed']>[number];
