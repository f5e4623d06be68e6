import { Report } from './report.js';

const report = new Report();
document.body.append(report.root);
addEventListener('popstate', () => report.restore());
report.open(JSON.parse(document.getElementById('data')?.textContent ?? ''));
// The keys that scroll then work at once.
if (document.activeElement === document.body) report.root.querySelector('main')?.focus({ preventScroll: true });
