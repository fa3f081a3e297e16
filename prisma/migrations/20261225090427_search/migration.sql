-- Not from the schema: Prisma does not write extensions.
CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- CreateIndex
CREATE INDEX "Note_search" ON "Note" USING GIN ("text" gin_trgm_ops);

-- CreateIndex
CREATE INDEX "RaisedItem_search" ON "RaisedItem" USING GIN ("title" gin_trgm_ops, "explanation" gin_trgm_ops, "resolution" gin_trgm_ops);

-- CreateIndex
CREATE INDEX "Task_search" ON "Task" USING GIN ("code" gin_trgm_ops, "goal" gin_trgm_ops, "prompt" gin_trgm_ops, "commitText" gin_trgm_ops);

-- CreateIndex
CREATE INDEX "Turn_search" ON "Turn" USING GIN ("words" gin_trgm_ops, "report" gin_trgm_ops, "finalNote" gin_trgm_ops);
