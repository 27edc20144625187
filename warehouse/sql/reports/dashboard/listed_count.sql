SELECT count(*) AS listed FROM listed;
