#include "formats/codec/model_fields.h"

namespace berth {

BERTH_FIELDS(Assignment, cluster, revision, heartbeat, run, stopping, delete_volumes, term, kept);
BERTH_FIELDS(Report, sequence, revision, pods, volumes, runs_containers, warnings);
BERTH_FIELDS(Hello, protocol, agent, cluster, machine, report, orders, templates, instance, takes_kept);
BERTH_FIELDS(PodUse, id, use);
BERTH_FIELDS(MeasuredUse, id, cpu, memory);
BERTH_FIELDS(Heartbeat, sequence, used, above_request, pods);
BERTH_FIELDS(LogQuery, id, pod, cursor, tail);
BERTH_FIELDS(LogPage, id, text, cursor, more, ended, error);
BERTH_FIELDS(ExecRequest, command, task, tty);
BERTH_FIELDS(ExecMessage, id, start, pod, input, input_closed, rows, columns, abandoned, taken, output, errors, status,
             error);
BERTH_FIELDS(FromAgent, hello, report, heartbeat, log, wants, names_applied, exec);
BERTH_FIELDS(FromServer, assignment, refused, removed, wants_orders, log, packed, duplicate, inputs, exec, names);

BERTH_CODEC(PodOrder);
BERTH_CODEC(ExecMessage);
BERTH_CODEC(FromAgent);
BERTH_CODEC(FromServer);

}  // namespace berth
