-- Each advisory lock in this database, and the session that has it.
select l.pid, s.name as workspace, a.application_name as program, a.state,
       a.query as last_query
from pg_locks l
join pg_stat_activity a on a.pid = l.pid
left join terraform_remote_state.states s on s.id = l.objid::bigint
where l.locktype = 'advisory' and l.granted and a.datname = current_database();
