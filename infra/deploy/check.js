// A container's health check. What it prints shows in `docker inspect`.
const url = process.argv[2];
try {
  const response = await fetch(url);
  console.log(await response.text());
  process.exit(response.ok ? 0 : 1);
} catch {
  console.log(`Nothing answers at ${url}. The container's log has the cause.`);
  process.exit(1);
}
