// Conveniences only: without scripts the page still shows everything.
'use strict';
document.documentElement.classList.add('scripted');

for (const form of document.querySelectorAll('form.filter')) {
  const findings = [...form.parentElement.querySelectorAll('.finding')];
  const texts = findings.map((finding) =>
    [...finding.querySelectorAll(':scope > summary, dd:not(.links)')].map((e) => e.textContent).join(' ').toLowerCase());
  const apply = () => {
    const {words, op, label} = form.elements;
    const wanted = words.value.toLowerCase().split(/\s+/);
    findings.forEach((finding, i) => {
      finding.hidden = !(['', finding.dataset.op].includes(op.value) &&
                         ['', finding.dataset.label].includes(label.value) &&
                         wanted.every((word) => texts[i].includes(word)));
    });
    form.querySelector('output').value = `${findings.filter((f) => !f.hidden).length} of ${findings.length} shown`;
  };
  form.addEventListener('input', apply);
  form.addEventListener('submit', (event) => event.preventDefault());
  form.hidden = false;
  apply();
}

for (const toggle of document.querySelectorAll('.toggle')) {
  toggle.addEventListener('click', () => toggle.setAttribute('aria-expanded', toggle.getAttribute('aria-expanded') !== 'true'));
}

for (const listing of document.querySelectorAll('.listing')) {
  const pre = listing.querySelector('pre');
  const button = Object.assign(document.createElement('button'), {type: 'button', className: 'copy', textContent: 'Copy'});
  button.addEventListener('click', async () => {
    getSelection().selectAllChildren(pre);
    try {
      await navigator.clipboard.writeText(pre.textContent);
      button.textContent = 'Copied';
    } catch {
      // A page that a CI server sends over plain HTTP has no clipboard.
      button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
    }
    setTimeout(() => (button.textContent = 'Copy'), 2000);
  });
  listing.append(button);
}

// A link shows its target, even one that is folded away or filtered out.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.hidden) {
    const form = target.parentElement.querySelector('form.filter');
    form.reset();
    form.dispatchEvent(new Event('input'));
  }
  for (let e = target; e; e = e.parentElement) if (e.matches('details')) e.open = true;
  if (target.matches('tbody')) target.querySelector('.toggle').setAttribute('aria-expanded', true);
  target.scrollIntoView();
}
addEventListener('hashchange', () => reveal(location.hash));
addEventListener('click', (event) => reveal(event.target.closest('a[href^="#"]')?.hash ?? ''));
reveal(location.hash);

// Paper cannot be unfolded. Listings and passing pairs of dtypes stay as the reader left them.
addEventListener('beforeprint', () => {
  const folded = [...document.querySelectorAll('details:not([open]):not(.source, .mixed)')];
  folded.forEach((details) => (details.open = true));
  addEventListener('afterprint', () => folded.forEach((details) => (details.open = false)), {once: true});
});
